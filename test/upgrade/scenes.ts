// Each scene leaves a rule in the middle of its work, which is when an upgrade could lose something.
import {
  imageNamed,
  kubeletConf,
  kubeletConfig,
  machineConfig,
  namespace,
  osBuild,
  osConfig,
  pool,
  poolNode,
  renderedConfig,
} from '../../sandbox/objects/machine-config.ts';
import { daemonPod, EVICTED, hostedNode, UPGRADING } from '../../sandbox/stand-ins/hypershift.ts';
import { moves, nodeConfig, play } from '../../sandbox/stand-ins/latency-operators.ts';
import { numaOperator, numaStatus, RESTRICTED, SINGLE_NODE } from '../../sandbox/stand-ins/numa-operator.ts';

async function spentBudget(admin, sweep) {
  const node = hostedNode('blue-0', UPGRADING);
  await admin.apply(namespace('blue-upgrade'), node);
  for (let round = 0; round < 6; round++) {
    await admin.annotate(node, { 'poolwarden.dev/nudged-at': '2026-01-01T00:00:00Z' });
    await admin.apply(daemonPod('blue-0', EVICTED));
    await sweep('mcd-pod');
  }
}

async function firstLatencyStep(admin, sweep) {
  await admin.apply(pool('worker', 'rendered-worker-0'), kubeletConfig('pids', 'worker', { podPidsLimit: 8192 }));
  await admin.apply(nodeConfig('Default'));
  await play(admin, ...Object.values(moves));
  await admin.annotate(nodeConfig(), { 'poolwarden.dev/target-latency-profile': 'LowUpdateSlowReaction' });
  await sweep('node-config');
}

async function heldAndYieldedPools(admin, sweep) {
  for (const name of ['held', 'yielded']) {
    const from = `rendered-${name}-1`;
    const to = `rendered-${name}-2`;
    await admin.apply(
      renderedConfig(from, []),
      renderedConfig(to, [], { extensions: ['usbguard'] }),
      osBuild(`${name}-2`, name, to, 'Building'),
      osConfig(name, imageNamed('1')),
      poolNode(`${name}-0`, [name], from, { currentImage: imageNamed('1') }),
      pool(name, from, { nodes: 1 }),
    );
    await admin.annotate(pool(name, from), { 'poolwarden.dev/hold-until-image-ready': 'true' });
    await admin.patch(pool(name, from), { spec: { configuration: { name: to } } });
  }
  await sweep('pool-paused');
  await admin.patch(pool('yielded', ''), { spec: { paused: false } });
  await sweep('pool-paused');
}

async function exporterConfigOfAPausedPool(admin, sweep) {
  await admin.apply(
    machineConfig('rendered-cnf-1', [kubeletConf(SINGLE_NODE)]),
    poolNode('cnf-0', ['cnf'], 'rendered-cnf-1'),
    pool('cnf', 'rendered-cnf-1', { nodes: 1, paused: true }),
    kubeletConfig('tuning', 'cnf', RESTRICTED),
    numaOperator({ nodeGroups: [{ poolName: 'cnf' }] }, numaStatus('4.17', ['cnf'])),
  );
  await sweep('pool-paused');
}

export const scenes = [spentBudget, firstLatencyStep, heldAndYieldedPools, exporterConfigOfAPausedPool];
