import * as z from 'zod';
import type { Client } from '../client.ts';
import { type Reference, ref } from '../manifest.ts';
import { condition, MCO, MCO_V1, mcoAnnotations, namespace } from '../objects/machine-config.ts';
import { controllerClient, type Sandbox } from '../sandbox.ts';
import { selector, strings } from './reading.ts';

const poolSchema = z.object({
  metadata: z.object({ generation: z.number() }),
  spec: z.object({
    paused: z.boolean().default(false),
    maxUnavailable: z.number().default(1),
    nodeSelector: selector,
    configuration: z.object({ name: z.string() }),
  }),
});
const nodeSchema = z
  .object({
    metadata: z.object({ name: z.string(), labels: strings, annotations: strings }),
    spec: z.object({ unschedulable: z.boolean().default(false) }),
    status: z.object({ conditions: z.array(z.object({ type: z.string(), status: z.string() })).default([]) }),
  })
  .transform(({ metadata: { name, labels, annotations }, spec, status }) => {
    const [current, desired, state] = ['currentConfig', 'desiredConfig', 'state'].map(
      (key) => annotations[`${MCO}/${key}`],
    );
    const isUp = !status.conditions.some((each) => each.type === 'Ready' && each.status !== 'True');
    const isDone = state === 'Done' && current === desired;
    return { name, labels, current, desired, state, isUp, isDone, isAvailable: isUp && isDone && !spec.unschedulable };
  });
/** How the API server answers when an admission policy denies a request. */
const refusal = z.object({ status: z.literal(422) });
type Node = z.output<typeof nodeSchema>;

/** A stand-in for the Machine Config Operator's node controller and its daemons, for one pool. */
export class NodeControllerStandIn {
  /** How many starts of a node the API server has refused. The real controller tries again, and so does this. */
  refusals = 0;
  private readonly client: Client;
  private readonly pool: Reference;
  private readonly bootMs: number;

  /** When a node goes down, its Ready condition is dated `bootMs` ago. A test of a slow boot then need not wait. */
  constructor(client: Client, poolName: string, bootMs = 0) {
    this.client = client;
    this.pool = ref({ apiVersion: MCO_V1, kind: 'MachineConfigPool' }, poolName);
    this.bootMs = bootMs;
  }

  /**
   * Moves each updating node to its next phase, and starts as many as maxUnavailable allows. False if nothing moved.
   * It starts them without any delay, and a pause that comes `afterReading` does not stop it.
   */
  async step(afterReading?: () => Promise<unknown>): Promise<boolean> {
    const { spec, nodes } = await this.read();
    await afterReading?.();
    const target = spec.configuration.name;
    const updating = nodes.filter(({ isDone }) => !isDone);
    const places = spec.paused ? 0 : spec.maxUnavailable - nodes.filter(({ isAvailable }) => !isAvailable).length;
    const chosen = nodes.filter((node) => node.isAvailable && node.desired !== target).slice(0, Math.max(places, 0));
    for (const node of updating) await this.advance(node);
    const refusedBefore = this.refusals;
    for (const { name } of chosen) await this.start(name, target);
    await this.writeStatus();
    return updating.length + chosen.length > this.refusals - refusedBefore;
  }

  /** Steps until nothing moves any more. */
  async settle(): Promise<void> {
    while (await this.step());
  }

  private async start(name: string, target: string): Promise<void> {
    await this.change(name, { desiredConfig: target }).catch((error: unknown) => {
      if (!refusal.safeParse(error).success) throw error;
      this.refusals++;
    });
  }

  private async advance({ name, state, isUp, desired = '' }: Node): Promise<void> {
    const drain = `drain-${desired}`;
    if (state === 'Done') return this.change(name, { state: 'Working', desiredDrain: drain }, { unschedulable: true });
    if (isUp) await this.change(name, { lastAppliedDrain: drain });
    const lastTransitionTime = new Date(Date.now() - (isUp ? this.bootMs : 0)).toISOString().replace(/\.\d+/, '');
    const conditions = [condition('Ready', !isUp, { lastTransitionTime })];
    await this.client.patch(ref({ apiVersion: 'v1', kind: 'Node' }, name), { status: { conditions } }, 'status');
    const uncordoned = { desiredDrain: `uncordon-${desired}`, lastAppliedDrain: `uncordon-${desired}` };
    if (!isUp)
      await this.change(name, { state: 'Done', currentConfig: desired, ...uncordoned }, { unschedulable: false });
  }

  private change(name: string, annotations: Record<string, string>, spec: object = {}): Promise<void> {
    const patch = { metadata: { annotations: mcoAnnotations(annotations) }, spec };
    return this.client.patch(ref({ apiVersion: 'v1', kind: 'Node' }, name), patch);
  }

  private async writeStatus(): Promise<void> {
    const { metadata, spec, nodes } = await this.read();
    const updated = nodes.filter(({ isDone, current }) => isDone && current === spec.configuration.name);
    const isUpdated = updated.length === nodes.length;
    const status = {
      observedGeneration: metadata.generation,
      ...(isUpdated && { configuration: spec.configuration }),
      machineCount: nodes.length,
      updatedMachineCount: updated.length,
      readyMachineCount: updated.filter(({ isAvailable }) => isAvailable).length,
      unavailableMachineCount: nodes.filter(({ isAvailable }) => !isAvailable).length,
      conditions: [
        condition('Updated', isUpdated),
        condition('Updating', !isUpdated && !spec.paused),
        condition('Degraded', false),
      ],
    };
    await this.client.patch(this.pool, { status }, 'status');
  }

  private async read(): Promise<z.output<typeof poolSchema> & { nodes: Node[] }> {
    const pool = poolSchema.parse(await this.client.get(this.pool));
    const wanted = Object.entries(pool.spec.nodeSelector.matchLabels);
    const all = z.array(nodeSchema).parse(await this.client.list({ apiVersion: 'v1', kind: 'Node' }));
    return { ...pool, nodes: all.filter(({ labels }) => wanted.every(([key, value]) => labels[key] === value)) };
  }
}

/** The stand-in under the real controller's account name, which is all that an admission policy knows of it. */
export async function nodeControllerFor(sandbox: Sandbox, poolName: string): Promise<NodeControllerStandIn> {
  const home = 'openshift-machine-config-operator';
  await sandbox.admin.apply(namespace(home));
  return new NodeControllerStandIn(await controllerClient(sandbox, home, 'machine-config-controller'), poolName);
}
