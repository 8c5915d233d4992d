import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { file, MCO, machineConfig, pool, poolNode, renderedConfig } from '../../sandbox/objects/machine-config.ts';
import { poolwarden } from '../support/cli.ts';
import { ratioRow, sideBySide, timed } from './tools.ts';

const POOLS = 20;
const CONFIGS_EACH = 100;
const withRole = (role) => ({ labels: { [`${MCO}/role`]: role } });

/** A pool at rest, whose sources each have one file of 1.5 kB. */
function settledPool(name) {
  const target = `rendered-${name}`;
  const files = Array.from({ length: CONFIGS_EACH }, (_, n) => {
    const { contents, ...rest } = file(`/etc/${name}/${n}`, `${n}`.repeat(1500).slice(0, 1500));
    return { ...rest, contents: { source: contents.source } };
  });
  const sources = files.map((each, n) => machineConfig(`${100 + n}-${name}`, [each], {}, withRole(name)));
  const made = pool(name, target);
  made.spec.configuration.source = sources.map(({ metadata }) => ({ name: metadata.name }));
  const nodes = [0, 1].map((n) => poolNode(`${name}-${n}`, ['worker', name], target));
  return [made, ...sources, renderedConfig(target, files), ...nodes];
}

export async function whatIf({ folder }) {
  const cluster = join(folder, 'cluster.yaml');
  const change = join(folder, 'change.yaml');
  const items = Array.from({ length: POOLS }, (_, n) => settledPool(`p${n}`)).flat();
  writeFileSync(cluster, dump({ apiVersion: 'v1', items, kind: 'List' }, { noRefs: true }));
  // A worker config reaches every pool, so each is rendered twice.
  writeFileSync(
    change,
    dump(machineConfig('99-new', [file('/etc/new', 'x')], { kernelArguments: ['a'] }, withRole('worker'))),
  );

  const timing = (words, isRight) => () =>
    timed(async () => {
      const { json, stderr } = await poolwarden([...words, '-f', cluster, '-o', 'json']);
      if (!json || !isRight(json)) throw new Error(`${words[0]} gave a wrong answer: ${stderr}`);
    });
  const [ours, plan] = await sideBySide(
    7,
    1,
    timing(
      ['what-if', change],
      ({ pools }) => pools.filter(({ exact, forecast }) => exact && forecast?.reboot).length === POOLS,
    ),
    timing(['plan'], ({ results }) => results.length >= POOLS),
  );
  return [ratioRow('what-if on 20 pools of 100 MachineConfigs / plan -f', ours, plan, 2)];
}

/** 50 pools of 40 nodes. They share 200 MachineConfigs of the role worker, and each has two of its own. */
export async function whatIfOnMany({ folder }) {
  const fileOf = (name) => {
    const { contents, ...rest } = file(`/etc/${name}`, name.repeat(1500).slice(0, 1500));
    return { ...rest, contents: { source: contents.source } };
  };
  const source = (name, role) => machineConfig(name, [fileOf(name)], {}, withRole(role));
  const common = Array.from({ length: 200 }, (_, n) => source(`${100 + n}-worker`, 'worker'));
  const pools = Array.from({ length: 50 }, (_, n) => `p${n}`).flatMap((name) => {
    const own = [source(`400-${name}`, name), source(`401-${name}`, name)];
    const names = [...common, ...own].map(({ metadata }) => metadata.name);
    const made = pool(name, `rendered-${name}`, { nodes: 40 });
    made.spec.configuration.source = names.map((each) => ({ name: each }));
    const nodes = Array.from({ length: 40 }, (_, n) => poolNode(`${name}-${n}`, ['worker', name], `rendered-${name}`));
    return [made, ...own, renderedConfig(`rendered-${name}`, names.map(fileOf)), ...nodes];
  });
  const [cluster, change] = ['many.json', 'change.json'].map((name) => join(folder, name));
  writeFileSync(cluster, JSON.stringify({ apiVersion: 'v1', items: [...common, ...pools], kind: 'List' }, null, 2));
  writeFileSync(
    change,
    JSON.stringify(machineConfig('99-new', [fileOf('new')], { kernelArguments: ['a'] }, withRole('worker'))),
  );

  const timing = (words, isRight) => () =>
    timed(async () => {
      const { json, stderr } = await poolwarden([...words, '-f', cluster, '-o', 'json']);
      if (json?.pools.filter(isRight).length !== 50) throw new Error(`${words[0]} gave a wrong answer: ${stderr}`);
    });
  const [ours, looking] = await sideBySide(
    5,
    1,
    timing(['what-if', change], ({ exact, forecast }) => exact && forecast?.reboot),
    timing(['pools'], ({ state }) => state === 'updated'),
  );
  return [ratioRow('what-if on 50 pools, 300 MachineConfigs and 2,000 nodes / pools', ours, looking, 3)];
}
