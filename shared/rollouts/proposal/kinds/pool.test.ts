import { describe, expect, test } from 'vitest';
import { MCO } from '../../../../sandbox/objects/core.ts';
import { pool } from '../../../../sandbox/objects/machine-config.ts';
import {
  cluster,
  config,
  costs,
  edited,
  named,
  newArgument,
  newChrony,
  said,
  tuned,
  whatIf,
} from '../../../../test/support/what-if.ts';

describe('a pool', () => {
  const manifest = (name, spec = {}) => {
    const {
      status,
      spec: { paused, configuration, ...rest },
      ...made
    } = pool(name, '');
    return { ...made, spec: { ...rest, ...spec } };
  };
  // The workers still run a config without the kernel argument.
  const waiting = [
    ...edited(cluster, 'worker', ({ spec, status }) => {
      spec.paused = true;
      Object.assign(status, { configuration: { name: 'old' }, updatedMachineCount: 0, conditions: [] });
    }).map((each) => JSON.parse(JSON.stringify(each).replaceAll('Config":"rendered-worker-1', 'Config":"old'))),
    ...edited([named(cluster, 'rendered-worker-1')], 'rendered-worker-1', ({ metadata, spec }) => {
      metadata.name = 'old';
      spec.kernelArguments = [];
    }),
  ];

  test('holds a change while paused, which rides along with the pending reboot', async () => {
    const { worker } = await whatIf(waiting, [newChrony, manifest('worker', { maxUnavailable: 2 })]);
    expect(worker).toMatchObject({
      paused: true,
      startsPending: false,
      pending: { causes: ['kernelArguments'] },
      forecast: { causes: ['/etc/chrony.conf'] },
      batches: [['worker-0', 'worker-1']],
    });
    expect(worker.warnings.map(({ reason }) => reason)).toEqual(['MaxUnavailableChanged', 'HeldByPause', 'RidesAlong']);
    expect(said((await whatIf(waiting, [config('50-args', {})])).worker, 'TakesBackPending')).toContain('takes back');
  });

  test('is unpaused if the proposal, the last-applied annotation or the base names the pause', async () => {
    const applied = edited(waiting, 'worker', ({ metadata }) => {
      metadata.annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{"spec":{"paused":true}}' };
    });
    const reports = [
      await whatIf(waiting, [manifest('worker', { paused: false })]),
      await whatIf(applied, [manifest('worker')]),
      await whatIf(waiting, [manifest('worker')], { base: [manifest('worker', { paused: true })] }),
    ];
    for (const { worker } of reports)
      expect(worker).toMatchObject({ paused: false, startsPending: true, forecast: null });
  });

  test('that is new takes nodes, which start from what they run', async () => {
    const labelled = (objects) =>
      edited(objects, 'worker-1', ({ metadata }) =>
        Object.assign(metadata.labels, { 'node-role.kubernetes.io/gpu': '' }),
      );
    const same = await whatIf(labelled(cluster), [manifest('gpu')]);
    expect([same.gpu.forecast.reboot, same.gpu.batches, same.worker.nodes.total]).toEqual([false, [['worker-1']], 1]);
    expect(
      (await whatIf(labelled(cluster), [manifest('gpu'), config('60', newArgument.spec, 'gpu')])).gpu.forecast.reboot,
    ).toBe(true);
    expect((await whatIf(labelled(waiting), [manifest('gpu')])).gpu.forecast.reboot).toBe(true);
  });

  test('that is deleted sends its nodes to worker', async () => {
    const { worker } = await whatIf(tuned, [], { deleted: ['mcp/cnf'] });
    expect(worker).toMatchObject({
      nodes: { total: 4, left: 2 },
      forecast: { reboot: true },
      batches: [['cnf-0'], ['cnf-1']],
    });
  });

  test('is rendered anew for another selector, and fails with none', async () => {
    const selecting = (machineConfigSelector) => whatIf(cluster, [manifest('cnf', { machineConfigSelector })]);
    expect(costs(await selecting({ matchLabels: { [`${MCO}/role`]: 'cnf' } }))).toEqual([
      'nothing',
      'nothing',
      'reboot',
    ]);
    expect(said((await selecting(undefined)).cnf, 'RenderFails')).toContain('selects no MachineConfig');
  });
});

test("nodes that move to a new pool would lose worker's KubeletConfig", async () => {
  const { status: _, ...infra } = pool('infra', '');
  infra.spec.nodeSelector = { matchLabels: { 'node-role.kubernetes.io/worker': '' } };
  expect((await whatIf(tuned, [infra])).infra).toMatchObject({ exact: false, forecast: { reboot: null } });
});
