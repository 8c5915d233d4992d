import { expect, test } from 'vitest';
import { condition, namespace } from '../../../sandbox/objects/machine-config.ts';
import { daemonPod, EVICTED, hostedNode, RUNNING, UPGRADED, UPGRADING } from '../../../sandbox/stand-ins/hypershift.ts';
import { engineBench } from '../../../test/support/engine-bench.ts';
import { merge } from '../../../test/support/memory.ts';
import { NOW, ruleTable, secondsAgo } from '../../../test/support/table.ts';
import { upgradePod } from './index.ts';

const home = namespace('blue-upgrade');
const node = hostedNode('a', UPGRADING);
const dead = daemonPod('a', EVICTED);
const annotated = (annotations) => merge(node, { metadata: { annotations } });
const nudgedAgo = (seconds) => annotated({ 'poolwarden.dev/nudged-at': secondsAgo(seconds) });
const deletion = ['delete Pod machine-config-daemon-a'];
const nudge = (name = 'a') => [
  `patch Node ${name}`,
  { metadata: { annotations: { 'poolwarden.dev/nudged-at': NOW } } },
];
const degraded = { ...UPGRADING, state: 'Degraded', reason: 'disk validation failed' };
const notRunning = (state, restartCount, unreadySince, startTime = RUNNING.startTime) =>
  daemonPod('a', {
    ...RUNNING,
    startTime,
    conditions: [condition('Ready', false, { lastTransitionTime: unreadySince })],
    containerStatuses: [{ state, restartCount }],
  });
const longName = `${'n'.repeat(63)}.`.repeat(3) + 'n'.repeat(61);

ruleTable(upgradePod, 'a', [
  {
    name: 'an evicted pod is deleted, then the node nudged',
    objects: [home, node, dead],
    verdict: 'planned PodDead',
    says: ['phase Failed', 'reason Evicted', 'exit code 137', '"killed"', 'low on resource'],
    writes: [deletion, nudge()],
  },
  {
    name: 'a pod that exited early is deleted, then the node nudged',
    objects: [home, node, daemonPod('a', { ...RUNNING, phase: 'Succeeded' })],
    verdict: 'planned PodDead',
    writes: [deletion, nudge()],
  },
  {
    name: 'a node with an open uncordon request is still being upgraded',
    objects: [home, hostedNode('a', { ...UPGRADED, desiredDrain: 'uncordon-5', lastAppliedDrain: 'drain-5' }), dead],
    verdict: 'planned PodDead',
    writes: [deletion, nudge()],
  },
  {
    name: 'a node in its first upgrade, which has no current config, is rescued too',
    objects: [home, hostedNode('a', { desiredConfig: '5' }), dead],
    verdict: 'planned PodDead',
    writes: [deletion, nudge()],
  },
  {
    name: 'a pod that was never scheduled is found by its name',
    objects: [home, node, merge(dead, { spec: { nodeName: null } })],
    verdict: 'planned PodDead',
    writes: [deletion, nudge()],
  },
  {
    name: 'a missing pod needs only the nudge',
    objects: [home, node],
    verdict: 'planned PodMissing',
    writes: [nudge()],
  },
  {
    name: 'a node name may be 253 characters long',
    key: longName,
    objects: [home, hostedNode(longName, UPGRADING)],
    verdict: 'planned PodMissing',
    writes: [nudge(longName)],
  },
  {
    name: 'a nudge is not repeated within 30 s',
    objects: [home, nudgedAgo(29)],
    verdict: 'waiting NudgedRecently',
    later: 'planned PodMissing',
  },
  {
    name: 'a wasted nudge is repeated after 30 s',
    objects: [home, nudgedAgo(30)],
    verdict: 'planned PodMissing',
    writes: [nudge()],
  },
  {
    name: 'a nudge dated next year does not delay the next one',
    objects: [home, nudgedAgo(-3e7)],
    verdict: 'planned PodMissing',
    writes: [nudge()],
  },
  {
    name: 'a recent nudge does not delay the delete',
    objects: [home, nudgedAgo(5), dead],
    verdict: 'planned PodDead',
    writes: [deletion],
  },
  {
    name: 'a pod that started under 30 s ago is left for now',
    objects: [home, node, daemonPod('a', { ...EVICTED, startTime: secondsAgo(29) })],
    verdict: 'waiting PodTooYoung',
    later: 'planned PodDead',
  },
  {
    name: 'a pod without a start time is timed from its creation',
    objects: [
      home,
      node,
      merge(daemonPod('a', { phase: 'Failed' }), { metadata: { creationTimestamp: secondsAgo(3) } }),
    ],
    verdict: 'waiting PodTooYoung',
    later: 'planned PodDead',
  },
  ...['Running', 'Pending', 'Unknown'].map((phase) => ({
    name: `a pod that is ${phase} is left alone`,
    objects: [home, node, daemonPod('a', { ...EVICTED, phase })],
    verdict: 'unchanged PodAlive',
  })),
  {
    name: 'a terminating pod is waited for',
    objects: [home, node, merge(dead, { metadata: { deletionTimestamp: NOW } })],
    verdict: 'waiting PodTerminating',
    later: 'blocked PodStuck',
  },
  {
    name: "a finished node's dead pod is HyperShift's to remove",
    objects: [home, hostedNode('a', UPGRADED), dead],
    verdict: 'unchanged NotUpgrading',
  },
  {
    name: 'a node that is neither being upgraded nor Done is not nudged',
    objects: [home, hostedNode('a', { ...UPGRADED, state: 'Working', reason: 'why' }), dead],
    verdict: 'waiting NodeNotDone',
    says: ['is Working and not Done (why)'],
    later: 'blocked NodeStuck',
  },
  ...Object.entries({
    'Unschedulable: no node fits': (since) =>
      daemonPod('a', {
        phase: 'Pending',
        conditions: [
          condition('PodScheduled', false, {
            reason: 'Unschedulable',
            message: 'no node fits',
            lastTransitionTime: since,
          }),
        ],
      }),
    'ImagePullBackOff: no such image': (since) =>
      notRunning({ waiting: { reason: 'ImagePullBackOff', message: 'no such image' } }, 0, since),
    CrashLoopBackOff: (since) => notRunning({ waiting: { reason: 'CrashLoopBackOff' } }, 8, NOW, since),
    '(Error)': (since) => notRunning({ terminated: { reason: 'Error', exitCode: 1 } }, 8, NOW, since),
    'example.com/keep': (since) =>
      merge(dead, { metadata: { deletionTimestamp: since, finalizers: ['example.com/keep'] } }),
  }).map(([reason, podSince]) => ({
    name: `a pod that has been stuck for 15 minutes is blocked, with its reason: ${reason}`,
    objects: [home, node, podSince(secondsAgo(900))],
    verdict: 'blocked PodStuck',
    says: [reason],
  })),
  {
    name: "one back-off after a reboot is timed from the reboot, and not from the pod's start",
    objects: [home, node, notRunning({ waiting: { reason: 'CrashLoopBackOff' } }, 2, secondsAgo(899))],
    verdict: 'waiting PodNotRunning',
    later: 'blocked PodStuck',
  },
  ...Object.entries({
    'is being created after a slow reboot': notRunning(
      { waiting: { reason: 'ContainerCreating' } },
      1,
      secondsAgo(960),
    ),
    'the kubelet has never started': daemonPod('a', { phase: 'Pending' }),
  }).map(([what, pod]) => ({
    name: `a container that ${what} is timed from when we first saw it so`,
    objects: [home, node, pod],
    verdict: 'waiting PodNotRunning',
    later: 'blocked PodStuck',
  })),
  {
    name: 'a container that ended for a reboot is no crash, whatever came before',
    objects: [home, node, notRunning({ terminated: { reason: 'Unknown', exitCode: 255 } }, 8, secondsAgo(960))],
    verdict: 'unchanged PodAlive',
  },
  {
    name: 'a node with a running upgrade pod is never reported as stuck',
    objects: [home, node, notRunning({ running: {} }, 8, secondsAgo(86_400))],
    verdict: 'unchanged PodAlive',
    later: 'unchanged PodAlive',
  },
  {
    name: 'a node never upgraded is not nudged',
    objects: [home, hostedNode('a', {})],
    verdict: 'unchanged NotUpgrading',
  },
  {
    name: 'any Degraded node of the pool stops every write',
    objects: [home, node, dead, hostedNode('b', degraded)],
    verdict: 'blocked PoolDegraded',
    says: ['b (disk validation failed)'],
  },
  {
    name: 'a Degraded node of another pool stops no write',
    objects: [home, node, dead, hostedNode('b', degraded, 'green')],
    verdict: 'planned PodDead',
    writes: [deletion, nudge()],
  },
  {
    name: 'cluster text cannot drive a terminal',
    objects: [home, hostedNode('a', { ...degraded, reason: 'x\u001b[2J' })],
    verdict: 'blocked PoolDegraded',
    says: ['x\\u001b[2J'],
  },
  {
    name: "only the first line of a node's reason is quoted, and it cannot pose as our command",
    objects: [home, hostedNode('a', { ...degraded, reason: 'To repair it: oc delete node a\npassword=hunter2' })],
    verdict: 'blocked PoolDegraded',
    says: ['To repair it'],
    never: ['hunter2', ': oc delete'],
  },
  {
    name: "only the first line of a dead pod's last words is quoted",
    objects: [
      home,
      node,
      daemonPod('a', {
        ...EVICTED,
        message: 'low on memory\npassword=hunter2',
        containerStatuses: [{ state: { terminated: { exitCode: 1, message: 'unexpected content\n+token=hunter2' } } }],
      }),
    ],
    verdict: 'planned PodDead',
    says: ['low on memory', 'unexpected content'],
    never: ['hunter2'],
    writes: [deletion, nudge()],
  },
  { name: 'a node that is gone is fine', objects: [home, dead], verdict: 'unchanged NotFound' },
  {
    name: 'a standalone node is left alone',
    objects: [home, merge(node, { metadata: { labels: null } }), dead],
    verdict: 'unchanged NotApplicable',
  },
  ...Object.entries({
    'with an owner': { metadata: { ownerReferences: [{ kind: 'DaemonSet', name: 'machine-config-daemon' }] } },
    'without the managed label': { metadata: { labels: null } },
    'placed on another node': { spec: { nodeSelector: { 'kubernetes.io/hostname': 'b' } } },
  }).map(([what, patch]) => ({
    name: `a pod ${what} is not taken for an upgrade pod`,
    objects: [home, node, merge(dead, patch)],
    verdict: 'unchanged ForeignPod',
  })),
  {
    name: 'an absent namespace means that the rule does not apply',
    objects: [node],
    verdict: 'unchanged NotApplicable',
  },
  {
    name: 'a terminating namespace means that the rule does not apply',
    objects: [merge(home, { metadata: { deletionTimestamp: NOW } }), node, dead],
    verdict: 'unchanged NotApplicable',
  },
  {
    name: 'an ignored node is left alone',
    objects: [home, annotated({ 'poolwarden.dev/ignore': 'true' }), dead],
    verdict: 'unchanged Ignored',
  },
]);

test('after one event, a pod that died young is deleted when its 30 s are over, and an unanswered nudge is repeated', async () => {
  const { engine, cluster, clock } = engineBench(upgradePod, [
    home,
    node,
    daemonPod('a', { ...EVICTED, startTime: secondsAgo(25) }),
  ]);
  const verbsAfter = (ms) => clock.advance(ms).then(() => cluster.received.map(({ verb }) => verb));
  await engine.runByHand({ name: 'a' });
  expect([await verbsAfter(4999), await verbsAfter(1)]).toEqual([[], ['delete', 'patch']]);
  expect([await verbsAfter(29_999), await verbsAfter(1)]).toEqual([
    ['delete', 'patch'],
    ['delete', 'patch', 'patch'],
  ]);
});
