import { createServer } from 'node:http';
import { MCO, mcoAnnotations } from '../../sandbox/objects/machine-config.ts';
import { poolWithChanges } from '../../sandbox/objects/window.ts';
import { breaking, MachinesStandIn } from '../../sandbox/stand-ins/machines.ts';
import { nodeControllerFor } from '../../sandbox/stand-ins/node-controller.ts';
import { listenUntilClosed } from './loopback.ts';
import { prefixed } from './window.ts';

/**
 * A pool on the real API server, whose stand-ins have machines and go by the clock of `proxy`. `wake` makes the function
 * look. With `zones`, the controller's order is the reverse of the names. Without, it draws lots.
 */
export async function liveCanary(sandbox, proxy, wake, options = {}) {
  const { name = 'gpu', nodeCount = 3, maxUnavailable = 1, zones = true, annotations = {}, random } = options;
  const { admin } = sandbox;
  const made = poolWithChanges(name, nodeCount);
  Object.assign(made.pool.spec, { maxUnavailable, paused: undefined });
  made.pool.metadata.annotations = prefixed(annotations);
  for (const [n, { metadata }] of made.nodes.entries()) {
    if (zones) metadata.labels['topology.kubernetes.io/zone'] = `zone-${nodeCount - n}`;
    if (options.image)
      Object.assign(metadata.annotations, mcoAnnotations({ currentImage: options.image, desiredImage: options.image }));
  }
  const machines = new MachinesStandIn(admin, { now: proxy.now, random });
  const [operator] = await Promise.all([
    nodeControllerFor(sandbox, name, { machines, random }),
    ...made.objects.map((object) => admin.apply(object)),
  ]);
  await machines.report(made.nodes.map(({ metadata }) => metadata.name));

  const read = () => admin.get(made.pool);
  const self = {
    ...made,
    operator,
    machines,
    read,
    annotate: (more) => admin.annotate(made.pool, prefixed(more)),
    annotation: async (key) => (await read()).metadata.annotations?.[`poolwarden.dev/${key}`],
    soak: async () => JSON.parse((await self.annotation('soak')) ?? '{}'),
    isUpdated: async () => (await read()).status.conditions.some((is) => is.type === 'Updated' && is.status === 'True'),
    /** Gives the pool a new target, which breaks its nodes if `fault` is given. */
    async target(step, ...fault) {
      const config = made.objects.find(({ metadata }) => metadata.name === made.configs[step]);
      if (fault.length > 0) await admin.annotate(config, breaking(...fault));
      await admin.patch(made.pool, { spec: { configuration: { name: made.configs[step] } } });
      await operator.step();
    },
    /** The names of the nodes that have been sent to this config. */
    async sentTo(step) {
      const nodes = await admin.list({ apiVersion: 'v1', kind: 'Node' });
      const isSent = ({ annotations }) => annotations[`${MCO}/desiredConfig`] === made.configs[step];
      return nodes.flatMap(({ metadata }) => (isSent(metadata) ? metadata.name : []));
    },
    /** One step of the controller. It tries again while a permit is unused: it may lose a lottery, or the guard may lag. */
    async step() {
      for (let tries = 0; tries < 100; tries++) {
        const refusals = operator.refusals;
        const hasMoved = await operator.step();
        if (hasMoved || operator.refusals === refusals || !(await hasUnusedPermit())) return hasMoved;
      }
      return false;
    },
    /** Lets the function and the controller take turns until no node moves. */
    async settle() {
      let seen;
      do {
        // Only a change of the pool is an event, and most phases of a node's update make none.
        if (seen && seen === (await read()).metadata.resourceVersion) continue;
        await wake(made.pool);
        seen = (await read()).metadata.resourceVersion;
      } while (await self.step());
    },
    /** Lets time pass, with a sweep every ten minutes, until `isDone` or until the minutes are over. */
    async pass(minutes, isDone = () => false) {
      for (let left = minutes; left > 0 && !(await isDone()); left -= 10) {
        proxy.aheadMs += Math.min(left, 10) * 60_000;
        await machines.report();
        await self.settle();
      }
    },
  };
  async function hasUnusedPermit() {
    const [, target, node] = (await self.annotation('admits'))?.split(' ') ?? [];
    const named = node && (await admin.get({ apiVersion: 'v1', kind: 'Node', metadata: { name: node } }));
    return !!target && (!named || named.metadata.annotations[`${MCO}/desiredConfig`] !== target.split('@')[0]);
  }
  return self;
}

/** A stand-in for Alertmanager. It lists the alerts of the `machines` that a test gives it. */
export async function startAlerts() {
  const alerts = { machines: undefined };
  const server = createServer((_, response) => response.end(JSON.stringify(alerts.machines?.alerts() ?? [])));
  return Object.assign(alerts, await listenUntilClosed(server));
}
