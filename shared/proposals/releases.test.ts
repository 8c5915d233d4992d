import { expect, test } from 'vitest';
import { pool } from '../../sandbox/objects/machine-config.ts';
import { merge } from '../../test/support/memory.ts';
import {
  config,
  costs,
  edited,
  ignition,
  named,
  newArgument,
  object,
  said,
  smallCluster,
  textFile,
  whatIf,
  withFiles,
} from '../../test/support/what-if.ts';

// What the recordings of the operator cannot show.

const reasonsOf = ({ worker }) => worker.blockers.map(({ reason }) => reason);
const adding = (...files) => [config('60-new', withFiles(...files))];

test.each([
  ['/usr/bin/tool', ['ReadOnlyPath']],
  ['/lib/udev/rules.d/a.rules', ['ReadOnlyPath']],
  ['/usr/local/bin/tool', []],
  ['/opt/tool', []],
])('a file at %s has the blockers %j', async (path, blockers) => {
  expect(reasonsOf(await whatIf(smallCluster(), adding(textFile(path))))).toEqual(blockers);
});

test('a mode that Ignition 3.2 cuts is rendered, with a warning that says what the nodes get', async () => {
  const { worker, fails } = await whatIf(smallCluster(), adding(textFile('/etc/a', 'x', { mode: 644 })));
  expect([fails, said(worker, 'WrongMode')]).toEqual([false, expect.stringMatching(/permissions 0204\..*write 420/)]);
});

test('a key in two letter cases makes the cost unknown', async () => {
  const twice = config(
    '60',
    ignition({ storage: { files: [textFile('/etc/free')] }, Storage: { files: [textFile('/etc/a')] } }),
  );
  expect(costs(await whatIf(smallCluster(), [twice]))[1]).toBe('unknown?');
});

test.each([
  ['4.23.1', false],
  ['5.0.3', false],
  ['4.24.0', true],
  ['5.1.0', true],
])('release %s is said to be newer than what Poolwarden knows: %s', async (release, isSaid) => {
  expect(said((await whatIf(smallCluster({ release }), [newArgument])).worker, 'NewerRelease') !== '').toBe(isSaid);
});

const disk = config('60-disk', ignition({ storage: { disks: [{ device: '/dev/sdb' }] } }));
const overriding = (...storage) => ({ spec: { irreconcilableValidationOverrides: { storage } } });
test.each([
  ['4.20.1', ['Disks'], undefined, []],
  ['4.20.1', ['Raid'], undefined, ['RenderFails']],
  ['4.20.1', [], ['Disks'], ['RenderFails']],
  ['4.23.0', [], ['Disks'], []],
  ['4.23.0', ['Disks'], [], ['RenderFails']],
])(
  'on %s with the overrides %j, and %j proposed, a new disk has the blockers %j',
  async (release, stored, proposed, blockers) => {
    const objects = smallCluster({ release }).map((each) =>
      each.kind === 'MachineConfiguration' ? merge(each, overriding(...stored)) : each,
    );
    const settings = proposed
      ? [merge(object('operator.openshift.io/v1', 'MachineConfiguration', 'cluster'), overriding(...proposed))]
      : [];
    const report = await whatIf(objects, [disk, ...settings]);
    expect([reasonsOf(report), report.worker.forecast?.reboot]).toEqual([
      blockers,
      blockers.length > 0 ? undefined : false,
    ]);
  },
);

const onStream = (release, name) =>
  edited(smallCluster({ release }), 'worker', ({ spec }) => Object.assign(spec, { osImageStream: { name } }));
const runtime = (file, name) =>
  textFile(`/etc/crio/crio.conf.d/${file}`, `[crio.runtime]\ndefault_runtime = "${name}"\n`);
test.each([
  ['5.0.0', 'rhel-10', [runtime('10', 'runc')], ['RenderFails']],
  ['5.0.0', 'rhel-10', [runtime('20', 'crun'), runtime('10', 'runc')], []],
  ['5.0.0', 'rhel-9', [runtime('10', 'runc')], []],
  ['4.22.0', 'rhel-10', [runtime('10', 'runc')], []],
])('runc on %s and %s (case %#)', async (release, stream, files, blockers) => {
  expect(reasonsOf(await whatIf(onStream(release, stream), adding(...files)))).toEqual(blockers);
});

test.each([
  ['4.22.0', 'nothing'],
  ['4.23.0', 'unknown?'],
])('on %s, a new OS stream for worker costs a custom pool %s', async (release, cost) => {
  const report = await whatIf(onStream(release, 'rhel-9'), [named(onStream(release, 'rhel-10'), 'worker')]);
  expect(costs(report)).toEqual(['nothing', 'unknown?', cost]);
});

test('writing out the default of maxUnavailable is no change', async () => {
  const report = await whatIf(smallCluster(), [merge(pool('worker', ''), { spec: { maxUnavailable: 1 } })]);
  expect(report.worker.warnings).toEqual([]);
});
