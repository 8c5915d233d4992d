import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { kubeletConfig, osBuild, osConfig, pool } from '../../sandbox/objects/machine-config.ts';
import { asInImage, packageRoot } from '../../sandbox/package-files.ts';
import { Child } from '../../sandbox/processes.ts';
import { RunningFunction } from '../../sandbox/running-function.ts';
import { moves, nodeConfig, play } from '../../sandbox/stand-ins/latency-operators.ts';
import { tokenOf } from '../support/tokens.ts';
import { pausedPool } from './fleet.ts';
import { accepted, ratioRow, sideBySide, timed } from './tools.ts';
import { cnf, pod, resource, startMcdPod, startPoolPaused } from './warm.ts';

const MOST = { 'mcd-pod': 2.2, 'pool-paused': 2.6 };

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

/** Times a Node that starts, and makes one GET with this function's account. */
export function bareStart({ controlPlane: { url, caFile } }, fn) {
  return async () => {
    let child;
    const ms = await timed(async () => {
      child = new Child(process.execPath, ['-e', BARE, `${url}/version`, caFile, tokenOf(fn)], {});
      await new Promise((resolve) => child.process.stdout.once('data', resolve));
    });
    await child.stop();
    if (child.tail.trim() !== '200') throw new Error(`The floor printed ${child.tail}`);
    return ms;
  };
}

/** Times a new process until it has answered an event about `object`. */
export function firstEvent(start, object) {
  return async () => {
    let fn;
    const ms = await timed(async () => {
      fn = start();
      await accepted((await fn.ready).notify(object));
    });
    await fn.child.stop();
    return ms;
  };
}

export async function coldStart(sandbox) {
  const { admin } = sandbox;
  const ofKubelet = kubeletConfig('a', 'cnf', { maxPods: 300 });
  const build = osBuild('b', 'layered', 'rendered-layered-2', 'Building');
  await admin.apply(pool('worker', 'none'), nodeConfig('Default'));
  await play(admin, ...Object.values(moves));
  await admin.apply(ofKubelet, ...pausedPool('layered', 3), osConfig('layered', undefined, 'b'), build);
  const others = [
    ['kubelet-config', ofKubelet],
    ['numa-operator', resource],
    ['node-config', nodeConfig()],
    ['os-build', build],
  ];
  const started = [
    [await startMcdPod(sandbox), pod],
    [await startPoolPaused(sandbox), cnf],
    ...(await Promise.all(others.map(async ([name, object]) => [await sandbox.startFunction(name), object]))),
  ];
  await sandbox.stopFunctions();

  const timeOf = ([{ name, env }, object], command?) =>
    firstEvent(() => new RunningFunction(name, env, command), object);
  const [floor, loose, ...times] = await sideBySide(
    21,
    2,
    bareStart(sandbox, started[0][0]),
    timeOf(started[0], [process.execPath, ...asInImage(await unbundled())]),
    ...started.map((each) => timeOf(each)),
  );
  return [
    ...started.map(([{ name }], index) =>
      ratioRow(`Cold start, ${name} / bare Node with one GET`, times[index], floor, MOST[name]),
    ),
    ratioRow('Cold start, mcd-pod / the same code unbundled', times[0], loose, 0.4),
  ];
}
