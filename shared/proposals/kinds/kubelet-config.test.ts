import { describe, expect, test } from 'vitest';
import { kubeletConfig } from '../../../sandbox/objects/machine-config.ts';
import { cluster, costs, edited, named, said, tuned, whatIf } from '../../../test/support/what-if.ts';

describe('a KubeletConfig', () => {
  test('that is new wins, and loses the settings of the one that it hides', async () => {
    const report = await whatIf(tuned, [
      kubeletConfig('new', 'worker', { podPidsLimit: 9, nodeStatusUpdateFrequency: '90s' }),
    ]);
    expect(costs(report)).toEqual(['nothing', 'reboot', 'nothing']);
    expect(report.worker.changes).toMatchObject([
      {
        before: { maxPods: 500 },
        after: { maxPods: 250, podPidsLimit: 9, nodeStatusUpdateFrequency: '1m30s' },
        sources: [{ kind: 'KubeletConfig', name: 'new' }],
      },
    ]);
    expect(said(report.worker, 'SettingsLost')).toContain('maxPods=500');
    expect(said(report.cnf, 'Overridden')).toContain('98-cnf-generated-kubelet');
  });

  test('that is edited keeps its place, and one that only sets logLevel still reboots', async () => {
    const { worker } = await whatIf(tuned, [kubeletConfig('tuning', 'worker', { maxPods: 600 })]);
    expect([worker.changes[0].after, said(worker, 'SettingsLost')]).toEqual([{ maxPods: 600 }, '']);
    const [logging] = edited([named(tuned, 'tuning')], 'tuning', ({ spec }) => Object.assign(spec, { logLevel: 4 }));
    expect((await whatIf(tuned, [logging])).worker.forecast).toMatchObject({
      reboot: true,
      causes: expect.arrayContaining([expect.stringContaining('20-logging')]),
    });
  });

  test('whose settings come out as those in force costs nothing', async () => {
    const report = await whatIf(tuned, [
      kubeletConfig('second', 'worker', { maxpods: 500, nodeStatusUpdateFrequency: '0s', noSuch: 1 }),
    ]);
    expect(costs(report)).toEqual(['nothing', 'nothing', 'nothing']);
    expect(said(report.worker, 'NoEffect')).toContain('The kubelet has no setting noSuch');
  });

  test('has an unknown cost if its present config cannot be reproduced', async () => {
    const stale = edited(tuned, 'tuning', ({ spec }) => Object.assign(spec.kubeletConfig, { maxPods: 400 }));
    const report = await whatIf(stale, [kubeletConfig('tuning', 'worker', { maxPods: 500 })]);
    expect([costs(report)[1], said(report.worker, 'UnknownCost')]).toEqual([
      'unknown?',
      expect.stringContaining('could not reproduce'),
    ]);
  });

  test('that stops the kubelet is blocked', async () => {
    const { fails, worker } = await whatIf(cluster, [
      kubeletConfig('new', 'worker', { systemReserved: { memory: '1GB' } }),
    ]);
    expect([fails, said(worker, 'KubeletWillNotStart')]).toEqual([
      true,
      expect.stringContaining('systemReserved.memory is 1GB'),
    ]);
  });

  test.each([
    ['1Gi', false, true],
    ['1124Mi', false, false],
    ['1Gi', true, false],
  ])('that reserves %s of static memory, with automatic sizing %s, is blocked: %s', async (memory, isSized, fails) => {
    const payload = { memoryManagerPolicy: 'Static', reservedMemory: [{ numaNode: 0, limits: { memory } }] };
    const config = kubeletConfig('new', 'worker', payload);
    config.spec.autoSizingReserved = isSized;
    for (const viaSnapshot of [false, true]) {
      const { worker } = await whatIf(cluster, [config], { viaSnapshot });
      expect(said(worker, 'KubeletWillNotStart').includes('which is 1124Mi')).toBe(fails);
    }
  });

  test('is deleted exactly', async () => {
    const report = await whatIf(tuned, [], { deleted: ['KubeletConfig/tuning'] });
    expect(costs(report)).toEqual(['nothing', 'reboot', 'nothing']);
    expect(report.worker.changes).toMatchObject([{ after: { maxPods: 250 }, sources: [{ kind: 'KubeletConfig' }] }]);
  });

  test.each([{ clusterDNS: ['a'] }, { featureGates: { A: true } }, { cgroupDriver: 'systemd' }])(
    'with %j is refused',
    async (payload) => {
      const { worker, fails } = await whatIf(cluster, [kubeletConfig('new', 'worker', payload)]);
      expect([fails, said(worker, 'RenderFails')]).toEqual([true, expect.stringContaining(Object.keys(payload)[0])]);
    },
  );

  test('is refused if it selects no pool, or is the eleventh', async () => {
    expect(await whatIf(cluster, [kubeletConfig('new', 'nope', {})])).toMatchObject({
      fails: true,
      blockers: [{ name: 'new' }],
    });
    const many = Array.from({ length: 11 }, (_, index) => kubeletConfig(`k${index}`, 'worker', { maxPods: index + 1 }));
    expect((await whatIf(cluster, many)).worker.blockers).toMatchObject([{ name: 'k10' }]);
  });
});
