import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { poolNode } from '../../../sandbox/objects/machine-config.ts';
import { podOn } from '../../../test/support/canary.ts';
import { WatchedNodes, WatchedPods } from '../../openshift/health.ts';
import { MOST_BYTES_OF_DEVICES, newBaseline } from './baseline.ts';
import { judgeHealth, nodesToRead } from './judge.ts';

const NOW = new Date('2026-06-01T12:00:00Z');
const times = (length, make) => Array.from({ length }, (_, n) => make(n));
const long = (name) => name.padEnd(200, 'x');

/** No two nodes of a hundred have the same devices. */
function nodesWith(amount) {
  const blank = WatchedNodes.schema.parse(poolNode('any', ['gpu'], 'old'));
  return times(5000, (n) => {
    const devices = times(20, (m) => [`example.com/a-device-with-a-long-name-${(n % 100) + m}`, amount]);
    const conditions = [{ type: 'Ready', status: 'True', lastTransitionTime: '2026-01-01T00:00:00Z' }];
    const status = { conditions, nodeInfo: { bootID: amount }, allocatable: Object.fromEntries(devices) };
    return { ...blank, metadata: { ...blank.metadata, name: long(`node-${n}-`), uid: `${n}` }, status };
  });
}

function crashingOn(name, when) {
  return times(70, (n) => {
    const pod = podOn(name, `${when}-${n}-${name}`, { waiting: 'CrashLoopBackOff', restartCount: 1000 });
    return WatchedPods.schema.parse({ ...pod, metadata: { ...pod.metadata, uid: randomUUID() } });
  });
}

function look(baseline, nodes, when) {
  const pods = new Map(nodesToRead(baseline, nodes, 5000, NOW).map((name) => [name, crashingOn(name, when)]));
  const alerts = times(3000, (n) => ({ fingerprint: `${n}`, labels: { severity: 'critical' }, status: {} }));
  return judgeHealth(baseline, { nodes, pods, alerts }, NOW);
}

test('the baseline of 5,000 nodes with long names, many devices and failing pods fits a ConfigMap', () => {
  const before = nodesWith('2').map((node) => ({ node, progress: 'waiting' }));
  const { baseline: first } = look(newBaseline('new', before, true, NOW), before, 'before');
  // The last 50 still wait, so that their failing workloads are stored too.
  const after = nodesWith('0').map((node, n) => (n < 4950 ? { node, progress: 'finished' } : before[n]));
  const { baseline, signs } = look(first, after, 'after');

  expect(signs.length).toBeGreaterThan(1000);
  expect(Object.values(baseline.nodes).filter(({ had }) => had !== undefined)).toHaveLength(5000);
  expect(Object.keys(baseline.restarts).length).toBeGreaterThan(1000);
  // What can still grow: the sets of devices up to their limit, and each node's entry by the index of what it lacked.
  const reserve = MOST_BYTES_OF_DEVICES - JSON.stringify(baseline.devices).length + 5000 * '"lacked":999,'.length;
  expect(JSON.stringify(baseline).length + reserve).toBeLessThan(1024 * 1024);
});
