import {
  condition,
  kubeletConf,
  kubeletConfig,
  machineConfig,
  namespace,
  osBuild,
  osConfig,
  pool,
  poolStatus,
} from '../../sandbox/objects/machine-config.ts';
import { daemonPod, EVICTED, hostedNode, RUNNING, UPGRADING } from '../../sandbox/stand-ins/hypershift.ts';
import { moves, nodeConfig, play } from '../../sandbox/stand-ins/latency-operators.ts';
import {
  exporterConfigMap,
  numaOperator,
  numaStatus,
  RESTRICTED,
  SINGLE_NODE,
} from '../../sandbox/stand-ins/numa-operator.ts';
import { layeredPool } from '../support/layered-pool.ts';
import { merge } from '../support/memory.ts';

// Poolwarden pauses the pool `held` until its image is built. An administrator pauses the pool `theirs`.
export const held = layeredPool('held');
export const theirs = layeredPool('theirs');
// These two pools have NUMA node groups, and are paused with a change pending.
export const [cnf, rt] = ['cnf', 'rt'].map((name) =>
  merge(pool(name, 'old', { to: 'new', paused: true }), { spec: { machineConfigSelector: null } }),
);
/** Pools that select no MachineConfigs do not inherit from `worker`, which would block the change of profile. */
const alone = (objects) =>
  objects.map((object) =>
    object.kind === 'MachineConfigPool' ? merge(object, { spec: { machineConfigSelector: null } }) : object,
  );
const resource = numaOperator(
  { nodeGroups: [{ poolName: 'cnf' }, { poolName: 'rt' }] },
  numaStatus('4.15', ['cnf', 'rt'], { infoRefreshPeriod: '1s' }),
);
export const worker = pool('worker', 'rendered-worker-0');
const operatorsTakeProfile = (admin) =>
  play(admin, moves.generate97, moves.generate98, moves.observeProfile, moves.makeRevision, moves.rollControlPlane);

/**
 * The story. In each phase, `changeCluster` does what people and operators do, and `events` lists the objects that
 * each function is then told about. Every rule has something to do in at least one phase.
 */
export const PHASES = [
  // An upgrade pod is evicted, two images are being built, and an administrator asks for a slower latency profile.
  {
    async changeCluster(admin) {
      await Promise.all([
        admin.apply(
          namespace('blue-upgrade'),
          hostedNode('a', UPGRADING),
          daemonPod('a', EVICTED),
          hostedNode('live', UPGRADING),
          daemonPod('live', RUNNING),
        ),
        admin.apply(
          machineConfig('old', [kubeletConf(SINGLE_NODE)]),
          machineConfig('new', [kubeletConf(RESTRICTED)]),
          cnf,
          rt,
          resource,
        ),
        admin.apply(
          exporterConfigMap('cnf', 'topologyManagerPolicy: restricted\n'),
          ...alone(held.building),
          ...alone(theirs.building),
        ),
        admin.apply(
          worker,
          kubeletConfig('a', 'worker', {}),
          kubeletConfig('b', 'worker', {}),
          nodeConfig('Default', { 'poolwarden.dev/target-latency-profile': 'LowUpdateSlowReaction' }),
        ),
      ]);
      await play(admin, ...Object.values(moves));
      await admin.patch(theirs.pool, { spec: { paused: true } });
      await admin.apply(kubeletConfig('tuning', 'cnf', RESTRICTED));
    },
    events: {
      'mcd-pod': [daemonPod('a'), daemonPod('live')],
      'pool-paused': [cnf, rt, held.pool, theirs.pool],
      'kubelet-config': [kubeletConfig('tuning', 'cnf')],
      'numa-operator': [resource],
      'node-config': [nodeConfig()],
      'os-build': [osBuild('held-2', 'held', '')],
    },
  },
  // The operators take the first step of the profile, the images are ready, `cnf` is unpaused, and `rt` cannot render.
  {
    async changeCluster(admin) {
      await Promise.all([
        operatorsTakeProfile(admin),
        admin.apply(daemonPod('a', RUNNING), ...held.ready, ...theirs.ready),
      ]);
      await admin.patch(cnf, { spec: { paused: false } });
      await admin.patch(rt, { status: { conditions: [condition('RenderDegraded', true)] } }, 'status');
    },
    events: {
      'mcd-pod': [daemonPod('a')],
      'pool-paused': [cnf, rt],
      'node-config': [nodeConfig()],
      'os-build': [osConfig('held'), osConfig('theirs')],
    },
  },
  // The pools `worker` and `held` finish their rollouts. `rt` recovers, and is unpaused.
  {
    async changeCluster(admin) {
      await play(admin, moves.render, moves.rebootWorkers);
      await admin.patch(held.pool, { status: poolStatus('rendered-held-2', 2, true) }, 'status');
      await admin.patch(rt, { status: rt.status }, 'status');
      await admin.patch(rt, { spec: { paused: false } });
    },
    events: { 'pool-paused': [worker, held.pool, rt], 'numa-operator': [resource], 'node-config': [nodeConfig()] },
  },
  // The operators take the second step of the profile.
  { changeCluster: operatorsTakeProfile, events: { 'node-config': [nodeConfig()] } },
];

/** The pool that an administrator and Poolwarden pause at the same moment, after the story. */
export const raced = layeredPool('raced');
