import { describe, expect, test } from 'vitest';
import { MCO, pool } from '../../../sandbox/objects/machine-config.ts';
import {
  cluster,
  config,
  costs,
  edited,
  ignition,
  named,
  newArgument,
  newChrony,
  said,
  tuned,
  whatIf,
} from '../../../test/support/what-if.ts';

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
    const withRole = (objects) =>
      edited(objects, 'worker-1', ({ metadata }) =>
        Object.assign(metadata.labels, { 'node-role.kubernetes.io/gpu': '' }),
      );
    const same = await whatIf(withRole(cluster), [manifest('gpu')]);
    expect([same.gpu.forecast.reboot, same.gpu.batches, same.worker.nodes.total]).toEqual([false, [['worker-1']], 1]);
    expect(
      (await whatIf(withRole(cluster), [manifest('gpu'), config('60', newArgument.spec, 'gpu')])).gpu.forecast.reboot,
    ).toBe(true);
    expect((await whatIf(withRole(waiting), [manifest('gpu')])).gpu.forecast.reboot).toBe(true);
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

  const gpuNode = { nodeSelector: { matchLabels: { gpu: '' } } };
  const labelled = (objects, ...names) =>
    names.reduce(
      (all, name) => edited(all, name, ({ metadata }) => Object.assign(metadata.labels, { gpu: '' })),
      objects,
    );

  describe('that would lose the kubelet', () => {
    const unit = { name: 'kubelet.service', enabled: true, contents: '[Service]\nExecStart=/usr/bin/kubelet\n' };
    const withUnit = (name, entry, role) => config(name, ignition({ systemd: { units: [entry] } }), role);
    const whole = [
      ...structuredClone(labelled(cluster, 'worker-1')).map((each) => {
        const { metadata, spec } = each;
        if (/^rendered-(worker|cnf)/.test(metadata.name)) spec.config.systemd = { units: [unit] };
        if (['worker', 'cnf'].includes(metadata.name)) spec.configuration.source.push({ name: '01-worker-kubelet' });
        return each;
      }),
      withUnit('01-worker-kubelet', unit),
    ];
    const only = (role) => ({ machineConfigSelector: { matchLabels: { [`${MCO}/role`]: role } } });
    const ofGpu = config('60', newArgument.spec, 'gpu');
    const bySelector = 'does not select the role worker';

    describe.each([{}, { isDump: true }, { viaSnapshot: true }])('read as %j', (how) => {
      test.each([
        ['a new pool', 'gpu', [manifest('gpu', { ...only('gpu'), ...gpuNode }), ofGpu], [], bySelector],
        ['a new pool with no nodes yet', 'gpu', [manifest('gpu', only('gpu')), ofGpu], [], bySelector],
        ['an edited selector', 'cnf', [manifest('cnf', only('cnf'))], [], bySelector],
        ['a deleted config', 'worker', [], ['mc/01-worker-kubelet'], 'has no kubelet.service'],
        ['a relabelled config', 'worker', [withUnit('01-worker-kubelet', unit, 'cnf')], [], 'has no kubelet.service'],
        ['a masked unit', 'worker', [withUnit('60', { name: unit.name, mask: true })], [], 'masks or disables'],
      ])('is blocked for %s', async (_, name, objects, deleted, cause) => {
        const impact = (await whatIf(whole, objects, { deleted, ...how }))[name];
        expect([impact.fails, impact.sparingPolicy]).toEqual([true, null]);
        expect(said(impact, 'KubeletWillNotStart')).toContain(cause);
      });

      test.each([
        ['inherits from worker', [manifest('gpu', gpuNode), ofGpu]],
        ['has its own copy', [manifest('gpu', { ...only('gpu'), ...gpuNode }), withUnit('60', unit, 'gpu')]],
        ['only adds a drop-in', [withUnit('60', { name: unit.name, dropins: [{ name: 'a.conf', contents: '' }] })]],
      ])('is not a pool that %s', async (_, objects) => {
        expect((await whatIf(whole, objects, how)).fails).toBe(false);
      });
    });

    test('is blocked by its selector although the dump lacks the sources', async () => {
      const partial = whole.filter(({ metadata }) => metadata.name !== '01-worker-kubelet');
      const { cnf } = await whatIf(partial, [manifest('cnf', only('cnf'))], { isDump: true });
      expect([cnf.exact, said(cnf, 'KubeletWillNotStart')]).toEqual([false, expect.stringContaining(bySelector)]);
    });
  });

  test.each([
    [['master-0'], gpuNode, 'NodesElsewhere', 'Pool master has node master-0, because a node of the control plane'],
    [['cnf-0'], gpuNode, 'NodesElsewhere', 'No pool has node cnf-0, because a node may match only one custom pool'],
    [[], gpuNode, 'NoNodes', 'no node has the labels'],
    [[], { nodeSelector: {} }, 'NoNodes', 'its nodeSelector is missing or empty'],
  ])('that gets no node says why, with the label on %j and the spec %j', async (names, spec, reason, words) => {
    const { gpu, ...others } = await whatIf(labelled(cluster, ...names), [manifest('gpu', spec)]);
    expect([said(gpu, reason), said(others.worker, reason)]).toEqual([expect.stringContaining(words), '']);
  });
});

test("nodes that move to a new pool would lose worker's KubeletConfig", async () => {
  const { status: _, ...infra } = pool('infra', '');
  infra.spec.nodeSelector = { matchLabels: { 'node-role.kubernetes.io/worker': '' } };
  expect((await whatIf(tuned, [infra])).infra).toMatchObject({ exact: false, forecast: { reboot: null } });
});
