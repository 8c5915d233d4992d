// Records what a release stores in a cluster, as a fixture for test/integration/upgrade.test.ts.
// Usage: npx tsx test/upgrade/record.ts <a built checkout of that release> <folder for the fixture>
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ruleKinds } from '../../functions/index.ts';
import { findBinaries } from '../../sandbox/binaries.ts';
import { installManifests, kustomize } from '../../sandbox/install.ts';
import { Sandbox } from '../../sandbox/sandbox.ts';
import { crds } from '../support/conformance.ts';
import { scenes } from './scenes.ts';

const [checkout, fixture] = process.argv.slice(2).map((path) => resolve(path));
const sandbox = await Sandbox.start(await findBinaries(process.env, console.log), crds());
try {
  const { admin } = sandbox;
  for (const overlay of ['hosted', 'numa'])
    await installManifests(
      admin,
      await kustomize(sandbox.binaries.kubectl, join(checkout, 'knative/overlays', overlay)),
    );
  const command = [process.execPath, join(checkout, 'dist/poolwarden.cjs')];
  const running = {};
  for (const name of ['mcd-pod', 'node-config', 'pool-paused'])
    running[name] = await sandbox.startFunction(name, { command });
  for (const scene of scenes) await scene(admin, (name) => running[name].sweep());

  const lists = await Promise.all(ruleKinds.map((kind) => admin.list(kind)));
  const objects = lists
    .flat()
    .filter(({ kind, metadata }) => kind !== 'Namespace' && metadata.namespace !== 'kube-system');
  const lines = objects.map((object) => JSON.stringify(object));
  mkdirSync(fixture, { recursive: true });
  writeFileSync(join(fixture, 'stored.jsonl'), `${lines.join('\n')}\n`);
  const filter = (path) => !path.endsWith('generator');
  cpSync(join(checkout, 'knative'), join(fixture, 'knative'), { recursive: true, filter });
} finally {
  await sandbox.stop();
}
