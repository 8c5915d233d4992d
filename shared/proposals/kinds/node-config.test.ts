import { describe, expect, test } from 'vitest';
import { cluster, costs, object, said, tuned, whatIf } from '../../../test/support/what-if.ts';

describe('nodes.config/cluster', () => {
  const MEDIUM = 'MediumUpdateAverageReaction';
  const nodeConfig = (spec, annotations) => object('config.openshift.io/v1', 'Node', 'cluster', spec, { annotations });

  test('reboots the workers, and needs consent under a KubeletConfig', async () => {
    const proposal = [nodeConfig({ workerLatencyProfile: MEDIUM })];
    const plain = await whatIf(cluster, proposal);
    const stale = await whatIf(tuned, proposal);
    expect([costs(plain), said(plain.worker, 'NeedsConsent')]).toEqual([['nothing', 'reboot?', 'nothing?'], '']);
    expect(said(stale.worker, 'NeedsConsent')).toContain(`poolwarden.dev/allow-rollout=${MEDIUM}`);
  });

  test('reboots a pool that inherits from worker, with no consent, and takes its settings away', async () => {
    const inheriting = tuned.filter(({ metadata }) => metadata.name !== '98-cnf-generated-kubelet');
    const { cnf } = await whatIf(inheriting, [nodeConfig({ workerLatencyProfile: MEDIUM })]);
    expect([cnf.forecast.reboot, said(cnf, 'NeedsConsent')]).toEqual([true, '']);
    expect(said(cnf, 'InheritingPool')).toContain('would lose the kubelet settings');
  });

  test('cannot jump from Default to Low, but can be given Low as a target', async () => {
    const jump = await whatIf(cluster, [nodeConfig({ workerLatencyProfile: 'LowUpdateSlowReaction' })]);
    expect([jump.fails, said(jump.worker, 'ActionProhibited')]).toEqual([true, expect.stringContaining(MEDIUM)]);
    const { worker } = await whatIf(cluster, [
      nodeConfig({}, { 'poolwarden.dev/target-latency-profile': 'LowUpdateSlowReaction' }),
    ]);
    expect([worker.forecast.reboot, said(worker, 'LikelyCost')]).toEqual([true, expect.stringContaining('2 steps')]);
  });

  test('reboots every pool for another cgroup mode, and none for naming the default profile', async () => {
    expect(costs(await whatIf(cluster, [nodeConfig({ cgroupMode: 'v1' })]))).toEqual(['reboot?', 'reboot?', 'reboot?']);
    expect(costs(await whatIf(cluster, [nodeConfig({ workerLatencyProfile: 'Default' })]))).toEqual([
      'nothing',
      'nothing',
      'nothing',
    ]);
  });
});
