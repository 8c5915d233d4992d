import * as z from 'zod';
import { allowMissing, type Client } from '../client.ts';
import { type Reference, ref } from '../manifest.ts';
import { condition, MCO, MCO_V1, namespace } from '../objects/machine-config.ts';
import { controllerClient, type Sandbox } from '../sandbox.ts';
import type { MachinesStandIn } from './machines.ts';
import { stamp } from './pods.ts';
import { selector, strings } from './reading.ts';

const conditions = z
  .array(z.object({ type: z.string(), status: z.string(), lastTransitionTime: z.string().nullish() }))
  .default([]);
const poolSchema = z.object({
  metadata: z.object({ generation: z.number() }),
  spec: z.object({
    paused: z.boolean().default(false),
    maxUnavailable: z.union([z.number(), z.string().regex(/^\d+%$/)]).default(1),
    nodeSelector: selector,
    configuration: z.object({ name: z.string() }),
  }),
  status: z.object({ conditions }).prefault({}),
});
const nodeSchema = z
  .object({
    metadata: z.object({ name: z.string(), creationTimestamp: z.string(), labels: strings, annotations: strings }),
    spec: z.object({ unschedulable: z.boolean().default(false) }),
    status: z.object({ conditions }),
  })
  .transform(({ metadata: { name, creationTimestamp, labels, annotations }, spec, status }) => {
    const note = (key: string): string => annotations[`${MCO}/${key}`] ?? '';
    const [config, image, state] = [note('desiredConfig'), note('desiredImage'), note('state')];
    const isUp = !status.conditions.some((each) => each.type === 'Ready' && each.status !== 'True');
    const isDone = state === 'Done' && note('currentConfig') === config && note('currentImage') === image;
    const zone = labels['topology.kubernetes.io/zone'];
    return {
      ...{ name, labels, config, image, state, isUp, isDone },
      isDrained: !isUp || note('lastAppliedDrain') === `drain-${config}`,
      isAvailable: isUp && isDone && !spec.unschedulable,
      /** By zone, with the nodes that have none last, and then oldest first. */
      rank: `${zone === undefined ? 1 : 0}${zone} ${creationTimestamp}`,
    };
  });
const osConfigSchema = z.object({
  spec: z.object({ machineConfigPool: z.object({ name: z.string() }) }),
  status: z.object({ currentImagePullSpec: z.string().default('') }).prefault({}),
});
const osBuildSchema = z.object({
  spec: z.object({ machineConfig: z.object({ name: z.string() }) }),
  status: z.object({ conditions, digestedImagePushSpec: z.string().optional() }).prefault({}),
});
/** How the API server answers when an admission policy denies a request. */
const refusal = z.object({ status: z.literal(422) });
type Node = z.output<typeof nodeSchema>;
type Look = z.output<typeof poolSchema> & { nodes: Node[] };

interface Options {
  /** When a node goes down, its Ready condition is dated this long ago. A test of a slow boot then need not wait. */
  bootMs?: number;
  /** With these, the nodes have devices and pods, and every time is by their clock. */
  machines?: MachinesStandIn;
  /** Draws the lots where the real controller has no fixed order. Without it, the names decide. */
  random?: () => number;
}

/** A stand-in for the Machine Config Operator's node controller and its daemons, for one pool. */
export class NodeControllerStandIn {
  /** How many starts of a node the API server has refused. The real controller tries again, and so does this. */
  refusals = 0;
  private readonly client: Client;
  private readonly pool: Reference;
  private readonly options: Options;

  constructor(client: Client, poolName: string, options: Options = {}) {
    this.client = client;
    this.pool = ref({ apiVersion: MCO_V1, kind: 'MachineConfigPool' }, poolName);
    this.options = options;
  }

  /**
   * Moves each updating node to its next phase, and starts as many as maxUnavailable allows. False if nothing moved.
   * It starts them without any delay, gives up at the first refusal, and misses a pause that comes `afterReading`.
   */
  async step(afterReading?: () => Promise<unknown>): Promise<boolean> {
    const [first, published] = await Promise.all([this.read(), this.publishedImage()]);
    const look = (await this.options.machines?.report(first.nodes.map(({ name }) => name))) ? await this.read() : first;
    const config = look.spec.configuration.name;
    const image = published === undefined ? '' : await this.imageIfBuilt(config, published);
    await afterReading?.();

    let hasMoved = false;
    for (const node of look.nodes) if (!node.isDone && (await this.advance(node))) hasMoved = true;
    const isBehind = (node: Node): boolean => node.config !== config || node.image !== image;
    for (const { name } of image === undefined ? [] : this.pick(look, isBehind)) {
      if (!(await this.start(name, config, image))) break;
      hasMoved = true;
    }
    await this.writeStatus(hasMoved || afterReading ? await this.read() : look, image);
    return hasMoved;
  }

  /** Steps until nothing moves any more. */
  async settle(): Promise<void> {
    while (await this.step());
  }

  /** The real controller sorts its candidates only if there are more of them than places. */
  private pick({ spec, nodes }: Look, isBehind: (node: Node) => boolean): Node[] {
    const { maxUnavailable: most, paused } = spec;
    const allowed = typeof most === 'number' ? most : Math.floor((Number.parseInt(most, 10) * nodes.length) / 100);
    const places = Math.max(allowed, 1) - nodes.filter(({ isAvailable }) => !isAvailable).length;
    if (paused || places <= 0) return [];
    const candidates = nodes
      .filter((node) => node.isAvailable && isBehind(node))
      .map((node) => ({ ...node, lot: this.options.random?.() ?? 0 }))
      .sort((a, b) => a.lot - b.lot);
    if (candidates.length <= places) return candidates;
    return candidates.sort((a, b) => Number(a.rank > b.rank) - Number(a.rank < b.rank)).slice(0, places);
  }

  private async start(name: string, config: string, image: string | undefined): Promise<boolean> {
    try {
      await this.change(name, { desiredConfig: config, desiredImage: image || null });
      return true;
    } catch (error) {
      if (!refusal.safeParse(error).success) throw error;
      this.refusals++;
      return false;
    }
  }

  /** False if the node does not come back from its reboot. */
  private async advance({ name, state, isDrained, config, image }: Node): Promise<boolean> {
    const { machines, bootMs = 0 } = this.options;
    if (state === 'Done') {
      await this.change(name, { state: 'Working', desiredDrain: `drain-${config}` }, { unschedulable: true });
    } else if (!isDrained) {
      await this.change(name, { lastAppliedDrain: `drain-${config}` });
      await (machines ? machines.shutDown(name) : this.setReady(name, false, Date.now() - bootMs));
    } else {
      if (!machines) await this.setReady(name, true, Date.now());
      else if (!(await machines.boot(name, config))) return false;
      const uncordoned = { desiredDrain: `uncordon-${config}`, lastAppliedDrain: `uncordon-${config}` };
      const done = { state: 'Done', currentConfig: config, currentImage: image || null, ...uncordoned };
      await this.change(name, done, { unschedulable: false });
    }
    return true;
  }

  private setReady(name: string, isReady: boolean, since: number): Promise<void> {
    const status = { conditions: [condition('Ready', isReady, { lastTransitionTime: stamp(since) })] };
    return this.client.patch(ref({ apiVersion: 'v1', kind: 'Node' }, name), { status }, 'status');
  }

  private change(name: string, notes: Record<string, string | null>, spec: object = {}): Promise<void> {
    const annotations = Object.fromEntries(Object.entries(notes).map(([key, value]) => [`${MCO}/${key}`, value]));
    return this.client.patch(ref({ apiVersion: 'v1', kind: 'Node' }, name), { metadata: { annotations }, spec });
  }

  private async writeStatus({ metadata, spec, status: before, nodes }: Look, image: string | undefined): Promise<void> {
    const updated = nodes.filter(
      (node) => node.isDone && node.config === spec.configuration.name && node.image === image,
    );
    const isUpdated = updated.length === nodes.length;
    const now = this.options.machines?.around.now();
    const dated = (type: string, isTrue: boolean): object => {
      const same = before.conditions.find((each) => each.type === type && (each.status === 'True') === isTrue);
      return condition(type, isTrue, now ? { lastTransitionTime: same?.lastTransitionTime ?? stamp(now) } : {});
    };
    const status = {
      observedGeneration: metadata.generation,
      ...(isUpdated && { configuration: spec.configuration }),
      machineCount: nodes.length,
      updatedMachineCount: updated.length,
      readyMachineCount: updated.filter(({ isAvailable }) => isAvailable).length,
      unavailableMachineCount: nodes.filter(({ isAvailable }) => !isAvailable).length,
      conditions: [
        dated('Updated', isUpdated),
        dated('Updating', !isUpdated && !spec.paused),
        dated('Degraded', false),
      ],
    };
    await this.client.patch(this.pool, { status }, 'status');
  }

  private async read(): Promise<Look> {
    const [found, all] = await Promise.all([
      this.client.get(this.pool),
      this.client.list({ apiVersion: 'v1', kind: 'Node' }),
    ]);
    const pool = poolSchema.parse(found);
    const wanted = Object.entries(pool.spec.nodeSelector.matchLabels);
    const nodes = z.array(nodeSchema).parse(all);
    return { ...pool, nodes: nodes.filter(({ labels }) => wanted.every(([key, value]) => labels[key] === value)) };
  }

  /** Undefined unless the pool is layered. */
  private async publishedImage(): Promise<string | undefined> {
    const listed = await this.client.list({ apiVersion: MCO_V1, kind: 'MachineOSConfig' }).catch(allowMissing);
    const configs = z.array(osConfigSchema).parse(listed ?? []);
    const own = configs.find(({ spec }) => spec.machineConfigPool.name === this.pool.metadata.name);
    return own?.status.currentImagePullSpec;
  }

  /** No node of a layered pool starts until the published image is that of a successful build of the target. */
  private async imageIfBuilt(config: string, published: string): Promise<string | undefined> {
    const builds = z.array(osBuildSchema).parse(await this.client.list({ apiVersion: MCO_V1, kind: 'MachineOSBuild' }));
    const isBuilt = builds.some(
      ({ spec, status }) =>
        spec.machineConfig.name === config &&
        status.digestedImagePushSpec === published &&
        status.conditions.some((each) => each.type === 'Succeeded' && each.status === 'True'),
    );
    return isBuilt ? published : undefined;
  }
}

/** The stand-in under the real controller's account name, which is all that an admission policy knows of it. */
export async function nodeControllerFor(
  sandbox: Sandbox,
  poolName: string,
  options?: Options,
): Promise<NodeControllerStandIn> {
  const home = 'openshift-machine-config-operator';
  await sandbox.admin.apply(namespace(home));
  const client = await controllerClient(sandbox, home, 'machine-config-controller');
  return new NodeControllerStandIn(client, poolName, options);
}
