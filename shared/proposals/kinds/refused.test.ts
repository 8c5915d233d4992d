import { expect, test } from 'vitest';
import { kubeletConfig, MCO } from '../../../sandbox/objects/machine-config.ts';
import {
  cluster,
  config,
  costs,
  edited,
  ignition,
  named,
  object,
  textFile,
  tuned,
  whatIf,
} from '../../../test/support/what-if.ts';

const withSpec = (each, more) => ({ ...each, spec: { ...each.spec, ...more } });
const blockersOf = (report) => [...report.blockers, ...report.worker.blockers].map(({ reason }) => reason);
const NO_SELECTOR = { machineConfigPoolSelector: {} };
const lost = object(`${MCO}/v1`, 'KubeletConfig', 'k', { kubeletConfig: { maxPods: 300 } });
const runtime = object(`${MCO}/v1`, 'ContainerRuntimeConfig', 'r', { containerRuntimeConfig: { logLevel: 'debug' } });
const forbidden = kubeletConfig('k', 'worker', { clusterDomain: 'a' });

test.each([
  ['a KubeletConfig gets an empty selector', lost, NO_SELECTOR, 'NoPoolSelects'],
  ['a ContainerRuntimeConfig gets one', runtime, NO_SELECTOR, 'NoPoolSelects'],
  ['a forbidden setting stays', forbidden, { tlsSecurityProfile: {} }, 'RenderFails'],
])('a refused object is still blocked when %s, and only when it is touched', async (_, refused, repair, reason) => {
  for (const way of [{}, { base: [refused] }, { isDump: true }, { viaSnapshot: true }]) {
    const [repaired, untouched] = await Promise.all(
      [withSpec(refused, repair), refused].map((each) => whatIf([...cluster, refused], [each], way)),
    );
    expect([repaired.fails, untouched.fails], JSON.stringify(way)).toEqual([true, false]);
    expect(blockersOf(repaired)).toContain(reason);
  }
});

test('a MachineConfig that does not render is still blocked after a repair that changes nothing', async () => {
  const bad = config('60-bad', ignition({ storage: { files: [textFile('/etc/a', 'a', { mode: 644 })] } }, '3.4.0'));
  const degraded = edited([...cluster, bad], 'worker', (pool) => {
    pool.status = { ...pool.status, conditions: [{ type: 'RenderDegraded', status: 'True' }] };
  });
  const repaired = await whatIf(degraded, [withSpec(bad, { kernelArguments: [] })]);
  expect([repaired.fails, (await whatIf(degraded, [bad])).fails]).toEqual([true, false]);
});

test('a setting that stops the kubelet is a fault, although the refused object had it too', async () => {
  const repaired = kubeletConfig('k', 'worker', { systemReserved: { memory: 'lots' } });
  const report = await whatIf([...cluster, withSpec(repaired, NO_SELECTOR)], [repaired]);
  expect(blockersOf(report)).toEqual(['KubeletWillNotStart']);
});

test('a new spelling of an accepted KubeletConfig costs nothing', async () => {
  const report = await whatIf(tuned, [withSpec(named(tuned, 'tuning'), { tlsSecurityProfile: {} })]);
  expect([report.fails, costs(report)]).toEqual([false, ['nothing', 'nothing', 'nothing']]);
});
