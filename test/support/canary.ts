import { expect } from 'vitest';
import { MCO } from '../../sandbox/objects/machine-config.ts';
import { poolWithChanges } from '../../sandbox/objects/window.ts';
import { canary } from '../../shared/rules/canary/index.ts';
import { engineBench } from './engine-bench.ts';
import { merge } from './memory.ts';
import { guard, prefixed, stamped } from './window.ts';

// The rule `canary` on a cluster and a clock in memory, with nodes that a test moves by hand.

export const GPU = 'nvidia.com/gpu';

/** A pod that is running and ready, unless `state` names the reason for which its container waits. */
export function podOn(nodeName, workload, { kind = 'ReplicaSet', waiting, ready = !waiting, since, ...more } = {}) {
  const owner = { kind, name: kind === 'ReplicaSet' ? `${workload}-abc` : workload, uid: 'o' };
  const { restartCount = 0, lastState, phase = 'Running', labels, conditions = [] } = more;
  return {
    ...{ apiVersion: 'v1', kind: 'Pod', spec: { nodeName } },
    metadata: {
      ...{
        name: `${workload}-${nodeName}`,
        namespace: 'apps',
        uid: `${workload}-${nodeName}`,
        ownerReferences: [owner],
      },
      labels: { 'pod-template-hash': 'abc', ...labels },
    },
    status: {
      phase,
      conditions: [{ type: 'Ready', status: ready ? 'True' : 'False', lastTransitionTime: since }, ...conditions],
      containerStatuses: [{ restartCount, lastState, state: waiting ? { waiting: { reason: waiting } } : {} }],
    },
  };
}

/** `pools` gives each pool's annotations. Each has three nodes with a GPU, and is at rest. */
export function canaryBench(pools, overrides = {}) {
  const bench = engineBench(canary, guard, overrides);
  const { cluster, clock } = bench;
  const time = () => clock.now().toISOString();
  const ready = (status) => ({ conditions: [{ type: 'Ready', status, lastTransitionTime: time() }] });

  function add(name, annotations) {
    const made = poolWithChanges(name, 3);
    for (const object of made.objects) cluster.put(JSON.parse(JSON.stringify(object)));
    const health = {
      ...ready('True'),
      nodeInfo: { bootID: 'first' },
      allocatable: { [GPU]: '2', 'hugepages-1Gi': '0' },
    };
    for (const node of made.nodes) cluster.put(merge(stamped(node), { status: health }));
    const read = () => cluster.find('MachineConfigPool', name);
    const edit = (patch) => cluster.put({ kind: 'MachineConfigPool', ...patch, metadata: { name, ...patch.metadata } });
    const editNode = (n, { annotations: notes = {}, ...rest }) => {
      const annotations = Object.fromEntries(Object.entries(notes).map(([key, value]) => [`${MCO}/${key}`, value]));
      return cluster.put({ kind: 'Node', metadata: { name: `${name}-${n}`, annotations }, ...rest });
    };
    const updated = (status) => ({ conditions: [{ type: 'Updated', status, lastTransitionTime: time() }] });
    edit({ metadata: { annotations: prefixed(annotations), managedFields: [{ manager: 'oc' }] } });
    const target = () => read().spec.configuration.name;
    const self = {
      configs: made.configs,
      editNode,
      annotate: (more) => edit({ metadata: { annotations: prefixed(more) } }),
      annotation: (key) => read().metadata.annotations[`poolwarden.dev/${key}`],
      soak: () => JSON.parse(self.annotation('soak')),
      target: (step) => edit({ spec: { configuration: { name: made.configs[step] } }, status: updated('False') }),
      start: (n) => editNode(n, { annotations: { desiredConfig: target(), state: 'Working' } }),
      /** Takes a node through its reboot. `status` is laid over that of a healthy node. */
      update(n, status = {}) {
        const annotations = { currentConfig: target(), desiredConfig: target(), state: 'Done' };
        editNode(n, {
          annotations,
          status: merge({ ...health, ...ready('True'), nodeInfo: { bootID: time() } }, status),
        });
      },
      finish: () => edit({ status: { configuration: { name: target() }, ...updated('True') } }),
      setReady: (n, status) => editNode(n, { status: ready(status) }),
      /** What the pool's annotations and pause let the node controller do: "none", "all", or the name of one node. */
      admits() {
        const [until, config, node] = self.annotation('admits')?.split(' ') ?? [];
        const isValid = Date.parse(until) > clock.now().getTime() && config === target();
        return isValid && !read().spec.paused && !self.annotation('stopped') ? (node ?? 'all') : 'none';
      },
      isPaused: () => !!read().spec.paused,
      /** Runs the rule twice, as its own write causes an event. The second run must write nothing. */
      async run() {
        await bench.run({ name });
        const writes = cluster.received.length;
        const [result] = (await bench.engine.runByHand({ name })).results;
        expect(cluster.received.length, `the writes of a second run: ${result.message}`).toBe(writes);
        self.message = result.message;
        return `${result.reason}, admits ${self.admits()}`;
      },
      /** Lets time pass, with a sweep every ten minutes and one at the end. */
      async after(minutes) {
        for (let left = minutes; ; left -= 10) {
          clock.jump(Math.min(left, 10) * 60_000);
          for (const other of Object.values(all)) if (other !== self) await other.run();
          const outcome = await self.run();
          if (left <= 10) return outcome;
        }
      },
    };
    return self;
  }
  const all = Object.fromEntries(Object.entries(pools).map(([name, annotations]) => [name, add(name, annotations)]));
  const remove = (name) =>
    cluster.objects.splice(
      cluster.objects.findIndex(({ metadata }) => metadata.name === name),
      1,
    );
  /** Replaces the pod of the same workload on the same node. */
  const putPod = (pod) => {
    cluster.objects = [...cluster.objects.filter(({ metadata }) => metadata.name !== pod.metadata.name), pod];
  };
  return { ...bench, ...all, time, remove, putPod };
}
