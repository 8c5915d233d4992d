import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { namespace } from '../../sandbox/objects/machine-config.ts';
import { asInImage, packageRoot } from '../../sandbox/package-files.ts';
import { Child } from '../../sandbox/processes.ts';
import { RunningFunction } from '../../sandbox/running-function.ts';
import { daemonPod, hostedNode, RUNNING, UPGRADING } from '../../sandbox/stand-ins/hypershift.ts';
import { tokenOf } from '../support/tokens.ts';
import { accepted, ratioRow, sideBySide, timed } from './tools.ts';

const BARE = `const [url, ca, token] = process.argv.slice(1);
require('https').get(url, { ca: require('fs').readFileSync(ca), headers: { authorization: 'Bearer ' + token } },
  (response) => response.resume().on('end', () => console.log(response.statusCode)));`;

/** The same source with only its types removed, file by file. Returns its entry point. */
async function unbundled() {
  const root = packageRoot();
  const outdir = join(root, 'node_modules', '.cache', 'poolwarden-unbundled');
  const options = { absWorkingDir: root, bundle: true, packages: 'external', platform: 'node', write: false };
  const { metafile } = await build({ ...options, entryPoints: ['cli/serve.ts'], metafile: true });
  const entryPoints = Object.keys(metafile.inputs)
    .filter((path) => path.endsWith('.ts'))
    .map((path) => join(root, path));
  const { outputFiles } = await build({
    entryPoints,
    outdir,
    outbase: root,
    outExtension: { '.js': '.mjs' },
    write: false,
  });
  const entry = {
    path: join(outdir, 'main.mjs'),
    text: "import { serve } from './cli/serve.mjs'; await serve(process.argv[3], {});",
  };
  for (const { path, text } of [...outputFiles, entry]) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text.replaceAll('.ts";', '.mjs";'));
  }
  // A sweep records the version.
  copyFileSync(join(root, 'package.json'), join(outdir, 'package.json'));
  return entry.path;
}

export async function coldStart(sandbox) {
  const pod = daemonPod('a', RUNNING);
  await sandbox.admin.apply(namespace('blue-upgrade'), hostedNode('a', UPGRADING), pod);
  const first = await sandbox.startFunction('mcd-pod');
  const { url, caFile } = sandbox.controlPlane;

  async function bare() {
    let child;
    const ms = await timed(async () => {
      child = new Child(process.execPath, ['-e', BARE, `${url}/api/v1/nodes/a`, caFile, tokenOf(first)], {});
      await new Promise((resolve) => child.process.stdout.once('data', resolve));
    });
    await child.stop();
    if (child.tail.trim() !== '200') throw new Error(`The floor printed ${child.tail}`);
    return ms;
  }
  const serving = (command?) => async () => {
    let fn;
    const ms = await timed(async () => {
      fn = new RunningFunction('mcd-pod', first.env, command);
      await accepted((await fn.ready).notify(pod));
    });
    await fn.child.stop();
    return ms;
  };
  const [floor, bundled, loose] = await sideBySide(
    21,
    2,
    bare,
    serving(),
    serving([process.execPath, ...asInImage(await unbundled())]),
  );
  return [
    ratioRow('Cold start / bare Node with one GET', bundled, floor, 2.2),
    ratioRow('Cold start / the same code unbundled', bundled, loose, 0.4),
  ];
}
