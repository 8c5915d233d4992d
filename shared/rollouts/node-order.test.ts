import { describe, expect, test } from 'vitest';
import { cordoned, pool, poolNode } from '../../sandbox/objects/machine-config.ts';
import { doneNode, node, nodes, outlookOf, rollingPool, updatingNode } from '../../test/support/rolling-pool.ts';

const atOnce = (maxUnavailable) => ({ spec: { maxUnavailable } });
const drifted = node('a', { state: 'Degraded' });
const placed = (name, zone, day) =>
  node(
    name,
    {},
    {
      metadata: {
        creationTimestamp: `2026-01-0${day}T00:00:00Z`,
        labels: zone ? { 'topology.kubernetes.io/zone': zone } : {},
      },
    },
  );

describe('the order of the nodes', () => {
  test.each([
    [
      'nodes go by zone, with no zone last, and then oldest first',
      [placed('none', '', 1), placed('b', 'z-b', 1), placed('a-new', 'z', 3), placed('a-old', 'z', 2)],
      {},
      [['a-old'], ['a-new'], ['b'], ['none']],
    ],
    ['a percentage in maxUnavailable rounds down', nodes(5), atOnce('50%'), [['w-0', 'w-1'], ['w-2', 'w-3'], ['w-4']]],
    ['a maxUnavailable that rounds to 0 counts as 1', nodes(2), atOnce('10%'), [['w-0'], ['w-1']]],
    [
      'an updating node comes first, and a finished one not at all',
      [node('a'), node('b'), doneNode('c'), updatingNode('d')],
      atOnce(2),
      [['d', 'a'], ['b']],
    ],
    [
      'a cordoned node counts against maxUnavailable, and is in no batch',
      [cordoned(node('a')), node('b'), node('c')],
      atOnce(2),
      [['b'], ['c']],
    ],
    ['no node starts if maxUnavailable is a text that is no percentage', nodes(3), atOnce('2'), []],
    ['a node that is Degraded on its own config takes the only place', [drifted, node('b')], {}, []],
    [
      'with more room, that node is a candidate like any other',
      [drifted, node('b'), node('c')],
      atOnce(3),
      [['a', 'b'], ['c']],
    ],
    ['there is no batch when cordoned nodes use all of maxUnavailable', [cordoned(node('a')), node('b')], {}, []],
  ])('%s', async (_, given, patch, batches) => {
    expect((await outlookOf(rollingPool(given, patch))).batches).toEqual(batches);
  });

  test("in master, the node with the operator's pod goes last", async () => {
    const pod = {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: {
        name: 'p',
        namespace: 'openshift-machine-config-operator',
        labels: { 'k8s-app': 'machine-config-operator' },
      },
      spec: { nodeName: 'm-0' },
    };
    const masters = ['m-0', 'm-1', 'm-2'].map((name) => poolNode(name, ['master'], 'a'));
    const { batches } = await outlookOf([...rollingPool(masters), pool('master', 'a', { to: 'b' }), pod]);
    expect(batches).toEqual([['m-1'], ['m-2'], ['m-0']]);
    const roomForAll = { ...pool('master', 'a', { to: 'b' }) };
    roomForAll.spec.maxUnavailable = 3;
    expect((await outlookOf([...rollingPool(masters), roomForAll, pod])).batches).toEqual([['m-1', 'm-2'], ['m-0']]);
  });

  test('a duration needs the minutes of a node, and a rollout that will end', async () => {
    const minutes = async (given, question) => (await outlookOf(rollingPool(given, atOnce(2)), question)).minutes;
    expect(await minutes(nodes(5), { minutesPerNode: 10 })).toBe(30);
    expect(await minutes(nodes(5), {})).toBeNull();
    expect(await minutes([cordoned(node('x')), ...nodes(4)], { minutesPerNode: 10 })).toBeNull();
  });
});
