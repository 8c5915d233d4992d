import { beforeEach, expect, test } from 'vitest';
import { osBuild, osConfig, pool, poolNode, poolStatus } from '../../sandbox/objects/machine-config.ts';
import { OsConfigs } from '../../shared/openshift/layering.ts';
import { watchAudit } from '../support/audit.ts';
import { verdicts } from '../support/cli.ts';
import { layeredPool } from '../support/layered-pool.ts';
import { useSandbox } from '../support/sandbox.ts';

const t = useSandbox({ overlays: ['standalone'] });
const { pool: edge, building, ready } = layeredPool('edge');
const build = osBuild('edge-2', 'edge', '');
const setPaused = (paused) => t.admin.patch(edge, { spec: { paused } });

async function state() {
  const { metadata, spec } = await t.admin.get(edge);
  const [hold, rollout] = ['hold', 'rollout'].map((name) =>
    JSON.parse(metadata.annotations[`poolwarden.dev/${name}`] ?? 'null'),
  );
  return { paused: spec.paused, hold, ready: rollout?.ready };
}

beforeEach(() => t.admin.apply(...building));

test('one function holds, the other releases, and the forecast goes with the rollout', async () => {
  const onPool = await t.start('pool-paused');
  const onBuild = await t.start('os-build');
  const audit = watchAudit(t.sandbox);
  await onPool.notify(edge);
  expect(await state()).toEqual({ paused: true, hold: { target: 'rendered-edge-2', release: '4.20.1' }, ready: false });
  const replay = watchAudit(t.sandbox);
  await Promise.all([onPool.notify(edge), onBuild.notify(build)]);
  expect(await replay.attempts()).toEqual([]);

  await t.admin.apply(...ready);
  await onBuild.notify(build);
  expect(await state()).toEqual({ paused: false, hold: null, ready: true });
  const { pullspec } = OsConfigs.schema.parse(await t.admin.get(osConfig('edge')));
  const images = { currentImage: pullspec, desiredImage: pullspec };
  for (const { kind, metadata } of building)
    if (kind === 'Node') await t.admin.apply(poolNode(metadata.name, ['edge'], 'rendered-edge-2', images));
  await t.admin.patch(edge, { status: poolStatus('rendered-edge-2', 2, true) }, 'status');
  await onPool.notify(edge);
  expect((await state()).ready).toBeUndefined();
  expect(await audit.writes()).toEqual(Array(3).fill('patch machineconfigpools/edge'));
  expect(
    (await audit.requests()).filter(
      ({ verb, objectRef }) => verb === 'list' && objectRef.resource === 'machineconfigs',
    ),
  ).toEqual([]);
});

test('deleting the MachineOSConfig releases the pool', async () => {
  const fn = await t.start('os-build');
  await fn.sweep();
  await t.admin.remove(osConfig('edge'));
  await fn.notify(osConfig('edge'), 'delete');
  expect(await state()).toMatchObject({ paused: false, hold: null });
});

test.each([
  ['was there before ours', async (fn) => [await setPaused(true), await fn.sweep()]],
  [
    'follows an unpause that we saw',
    async (fn) => [await fn.sweep(), await setPaused(false), await fn.sweep(), await setPaused(true)],
  ],
  [
    'follows an unpause that we missed',
    async (fn) => [await fn.sweep(), await setPaused(false), await setPaused(true)],
  ],
  ['was taken over', async (fn) => [await fn.sweep(), await t.admin.annotate(edge, { 'poolwarden.dev/hold': null })]],
])('a pause that %s is never lifted', async (_, history) => {
  const fn = await t.start('os-build');
  await history(fn);
  await t.admin.apply(...ready);
  await t.retry(fn, { force: true });
  expect(await state()).toMatchObject({ paused: true, ready: true });
  await t.admin.annotate(edge, { 'poolwarden.dev/hold-until-image-ready': null });
  await fn.sweep();
  expect(await state()).toEqual({ paused: true, hold: null, ready: true });
});

test('the policy keeps the account to its annotations and its own pauses', async () => {
  const account = await t.as('poolwarden-os-build');
  const other = pool('other', 'x');
  const theirs = pool('theirs', 'x', { paused: true });
  const master = layeredPool('master').pool;
  await t.admin.apply(other, theirs, master);
  const hold = { metadata: { annotations: { 'poolwarden.dev/hold': '{}' } }, spec: { paused: true } };
  for (const attempt of [
    () => account.patch(other, hold),
    () => account.patch(master, hold),
    () => account.patch(theirs, hold),
    () => account.patch(theirs, { spec: { paused: false } }),
    () => account.patch(edge, { spec: { paused: true } }),
    () => account.patch(edge, { spec: { configuration: { name: 'other' } } }),
    () => account.annotate(other, { 'poolwarden.dev/hold-until-image-ready': 'true' }),
  ]) {
    await expect(attempt(), String(attempt)).rejects.toThrow(/denied request: Poolwarden may/);
  }
});

test('the policy takes the opt-in in any letter case, and a held pool restored from a backup is blocked', async () => {
  const fn = await t.start('os-build');
  await t.admin.annotate(edge, { 'poolwarden.dev/hold-until-image-ready': 'TRUE' });
  expect(verdicts(await t.retry(fn))).toEqual(['rollout edge changed PoolHeld']);

  const { metadata, ...backup } = await t.admin.get(edge);
  await t.admin.remove(edge);
  await t.admin.apply({ ...backup, metadata: { name: 'edge', annotations: metadata.annotations } }, ...ready);
  for (let round = 0; round < 2; round++)
    expect(verdicts(await t.retry(fn))).toEqual(['rollout edge blocked HoldStranded']);
  expect(await state()).toMatchObject({ paused: true, hold: { target: 'rendered-edge-2' } });
});
