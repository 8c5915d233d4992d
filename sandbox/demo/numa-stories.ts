import { ConfigMaps } from '../../shared/openshift/core.ts';
import { NUMA_NAMESPACE, NUMA_RESOURCE_NAME, type NumaOperator, NumaOperators } from '../../shared/openshift/numa.ts';
import { kubeletConf, kubeletConfig, machineConfig, pool, poolNode } from '../objects/machine-config.ts';
import { NumaOperatorStandIn, numaOperator, numaStatus, RESTRICTED, SINGLE_NODE } from '../stand-ins/numa-operator.ts';
import type { Story } from './stage.ts';

const cnf = pool('cnf', 'rendered-cnf-1', { nodes: 1 });

export const exporterStory: Story = {
  title: 'A paused pool misleads the NUMA scheduler',
  rule: 'rte-config',
  problem:
    'The topology exporter tells the NUMA scheduler which topology policy the nodes use. The NUMA operator gives ' +
    'the exporter a new policy at once, even if the pool is paused and its nodes still run the old policy. ' +
    "Poolwarden makes the exporter's policy wait until the pool is unpaused.",
  async tell(stage) {
    const { admin } = stage;
    const operator = await NumaOperatorStandIn.start(stage.sandbox);
    const exports = async ({ topologyManagerPolicy }: typeof RESTRICTED): Promise<boolean> => {
      const configMap = await stage.read(ConfigMaps, 'numaresourcesoperator-cnf', NUMA_NAMESPACE.usual);
      return configMap?.data['config.yaml']?.includes(topologyManagerPolicy) ?? false;
    };
    await stage.prepare(async () => {
      await admin.apply(
        machineConfig('rendered-cnf-1', [kubeletConf(SINGLE_NODE)]),
        poolNode('cnf-0', ['cnf'], 'rendered-cnf-1'),
        cnf,
      );
      await admin.apply(
        kubeletConfig('tuning', 'cnf', SINGLE_NODE),
        numaOperator({ nodeGroups: [{ poolName: 'cnf' }] }, numaStatus('4.22', ['cnf'])),
      );
      await operator.reconcile();
    });
    await stage.does('you', 'Change the topology policy from single-numa-node to restricted.', () =>
      admin.apply(kubeletConfig('tuning', 'cnf', RESTRICTED)),
    );
    await stage.does('you', 'Pause pool cnf before any node has the change.', () =>
      admin.patch(cnf, { spec: { paused: true } }),
    );
    await stage.does('stand-in', 'The NUMA operator tries to tell the scheduler the new policy.', () =>
      operator.reconcile(),
    );
    await stage.check(
      'That is refused. The ConfigMap keeps what the nodes run.',
      async () => (await operator.reconcile()).length === 1 && exports(SINGLE_NODE),
    );
    await stage.does('you', 'Unpause pool cnf.', () => admin.patch(cnf, { spec: { paused: false } }));
    await stage.check(
      'The ConfigMap now has the new policy.',
      async () => (await exports(RESTRICTED)) && (await operator.reconcile()).length === 0,
    );
  },
};

export const statusStory: Story = {
  title: "The NUMA operator's status is out of date",
  rule: 'numa-status',
  problem:
    'Up to release 4.15, the NUMA operator does not clean up its status. ' +
    'If you remove a setting from a node group, or remove the whole group, the status still shows it. ' +
    'Poolwarden corrects the status.',
  async tell(stage) {
    const { admin } = stage;
    const config = { tolerations: [{ key: 'dedicated', operator: 'Exists' }] };
    const resource = numaOperator(
      { nodeGroups: [{ machineConfigPoolSelector: { matchLabels: cnf.metadata.labels }, config }] },
      numaStatus('4.15', ['cnf'], config),
    );
    const holds = (test: (operator: NumaOperator) => boolean) => async (): Promise<unknown> => {
      const operator = await stage.read(NumaOperators, NUMA_RESOURCE_NAME);
      return operator && test(operator);
    };
    await stage.prepare(async () => {
      await admin.remove(resource);
      await admin.apply(resource);
    });
    await stage.does('you', 'Remove a toleration from a node group.', () =>
      admin.patch(resource, {
        spec: { nodeGroups: [{ machineConfigPoolSelector: { matchLabels: cnf.metadata.labels } }] },
      }),
    );
    await stage.check(
      'The status no longer shows the toleration.',
      holds(({ status }) => status.machineconfigpools.some(({ config }) => config && !config.tolerations)),
    );
    await stage.does('you', 'Remove the whole node group.', () =>
      admin.patch(resource, { spec: { nodeGroups: null } }),
    );
    await stage.check(
      'The status no longer lists its pool.',
      holds(({ status }) => status.machineconfigpools.length + status.daemonsets.length === 0),
    );
    await stage.prepare(async () => {
      for (const object of [resource, kubeletConfig('tuning', 'cnf'), cnf]) await admin.remove(object);
    });
  },
};
