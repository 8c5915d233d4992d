import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { appendFileSync, createWriteStream, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { dump } from 'js-yaml';
import { pack } from 'tar-stream';
import { poolwarden } from '../support/cli.ts';
import { pausedPool } from './fleet.ts';
import { limitRow, peakOfCommand, ratioRow, sideBySide, timed } from './tools.ts';

const MIB = 2 ** 20;
const NODES_PER_POOL = 25;
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

const pathInGather = ({ apiVersion, kind, metadata }) =>
  `cluster-scoped-resources/${apiVersion === 'v1' ? 'core' : dirname(apiVersion)}/${kind.toLowerCase()}s/${metadata.name}.yaml`;

const peakOfPlan = (path) => peakOfCommand(['plan', '-f', path]);

const fleet = pausedPool('p', 1);
const bareNode = fleet.find(({ kind }) => kind === 'Node');
/** Many short values, which cost a parser the most for their size. */
const node = {
  ...bareNode,
  metadata: { ...bareNode.metadata, name: 'NAME' },
  status: { images: times(50, (n) => ({ names: [`example.com/image-${n}:latest`, `image-${n}`], sizeBytes: n })) },
};

const LISTS = {
  YAML: {
    start: 'apiVersion: v1\nitems:\n',
    item: (object) => dump([object], { seqNoIndent: true }),
    end: 'kind: List\n',
  },
  JSON: {
    start: '{"apiVersion": "v1", "items": [\n',
    item: (object) => `${JSON.stringify(object)},\n`,
    end: '{}], "kind": "List"}\n',
  },
};

async function longLists(folder) {
  const rows = [];
  for (const [format, { start, item, end }] of Object.entries(LISTS)) {
    const path = join(folder, `list.${format}`);
    const template = item(node);
    writeFileSync(path, start + fleet.map(item).join(''));
    for (let batch = 0; statSync(path).size < 250 * MIB; batch++) {
      appendFileSync(path, times(100, (n) => template.replace('NAME', `n-${batch}-${n}`)).join(''));
    }
    appendFileSync(path, end);
    rows.push(limitRow(`plan -f on a ${format} list of 250 MiB: peak memory`, await peakOfPlan(path), 1024, 'MiB'));
    rmSync(path);
  }
  return rows;
}

/** Logs and other namespaces' YAML come first, so the root is known only at the end. */
async function writeArchive(path) {
  const tar = pack();
  const written = pipeline(tar, createGzip(), createWriteStream(path));
  const add = (name, content) =>
    new Promise((resolve) => tar.entry({ name: `gather/${name}`, mode: 0o644 }, content, resolve));
  const line = () =>
    `I0101 00:00:00 controller.go:100] Finished syncing the object ${randomBytes(6).toString('hex')}\n`;
  const log = times(2000, line).join('');
  const filler = dump({ ...node, kind: 'Pod' });
  for (let n = 0; n < 5000; n++) {
    await add(`namespaces/ns-${n % 100}/pods/p${n}/p${n}.yaml`, filler.repeat(4));
    await add(`namespaces/ns-${n % 100}/pods/p${n}/c/c/logs/current.log`, log);
  }
  for (const object of pausedPool('p', 200)) await add(pathInGather(object), dump(object));
  tar.finalize();
  await written;
}

export async function archive({ folder }) {
  const path = join(folder, 'gather.tar.gz');
  await writeArchive(path);
  let peak = 0;
  const [ours, floor] = await sideBySide(
    3,
    0,
    () =>
      timed(async () => {
        peak = Math.max(peak, await peakOfCommand(['pools', '-f', path]));
      }),
    () => timed(() => execFileSync('tar', ['tzf', path], { stdio: 'ignore' })),
  );
  const title = `pools -f on a .tar.gz of ${Math.round(statSync(path).size / 1e6)} MB / tar tzf`;
  return [ratioRow(title, ours, floor, 3), limitRow('  peak memory', peak, 200, 'MiB')];
}

/** A quarter of the files matter; the rest are other namespaces' pods. */
function writeGather(root, files) {
  const objects = times(Math.ceil(files / 4 / (NODES_PER_POOL + 3)), (n) => pausedPool(`p${n}`, NODES_PER_POOL)).flat();
  const filler = dump({ ...objects.at(-1), kind: 'Pod' });
  for (let n = 0; n < files; n++) {
    const path = join(root, objects[n] ? pathInGather(objects[n]) : `namespaces/ns-${n % 100}/pods/p${n}/p${n}.yaml`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, objects[n] ? dump(objects[n]) : filler);
  }
  return root;
}

export async function offline({ folder }) {
  const planning = (files) => {
    const root = writeGather(join(folder, `gather-${files}`), files);
    return () =>
      timed(async () => {
        const { code, stderr } = await poolwarden(['plan', '-f', root]);
        if (code !== 1) throw new Error(`plan exited ${code}: ${stderr}`);
      });
  };
  const [small, large] = await sideBySide(3, 1, planning(2000), planning(20_000));
  return [ratioRow('plan -f on 20,000 files / 2,000', large, small, 10), ...(await longLists(folder))];
}
