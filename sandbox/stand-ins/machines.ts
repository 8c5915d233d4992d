import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Client } from '../client.ts';
import { type Manifest, ref } from '../manifest.ts';
import { MCO_V1, namespace } from '../objects/machine-config.ts';
import { FAULTS, type Fault, type Guest, Machine, type Surroundings } from './machine.ts';
import { APPS, stamp, type Workload } from './pods.ts';
import { strings } from './reading.ts';

const BREAKS = 'stand-in.example.com/breaks';
const BREAKS_FROM = 'stand-in.example.com/breaks-from';

/** The annotations that make a rendered config break each node that boots it, from the nth such node on. */
export function breaking(fault: Fault, from = 1): Record<string, string> {
  return { [BREAKS]: fault, [BREAKS_FROM]: String(from) };
}

const marks = z.object({ [BREAKS]: z.enum(FAULTS).optional(), [BREAKS_FROM]: z.coerce.number().default(1) });

/** What a healthy boot can leave behind for ever. */
const LEFTOVERS: [Workload, Guest['fate']][] = [
  [['Job', 'backup-29781234'], 'Failed'],
  [['Job', 'report-29781234'], 'Succeeded'],
  [['installer', 'installer'], 'Failed'],
  [['Deployment', 'cart'], 'rejected'],
];

/** A stand-in for the machines of one pool: their kubelets, the scheduler, and the owners of their pods. */
export class MachinesStandIn {
  readonly around: Surroundings;
  private readonly client: Client;
  private readonly machines = new Map<string, Machine>();
  /** By config, the nodes that have booted it, in order. */
  private readonly booted = new Map<string, string[]>();
  private written: Map<string, Manifest> | undefined;
  private podsMade = 0;

  constructor(
    client: Client,
    { now = Date.now, minuteMs = 60_000, random = () => 0.5, faultAgeMs = 0 }: Partial<Surroundings> = {},
  ) {
    this.client = client;
    this.around = { now, minuteMs, random, faultAgeMs };
  }

  /**
   * Writes what has changed on these nodes since the last call. At the first, they have been running for a day.
   * True if the status of a node has changed.
   */
  async report(names = [...this.machines.keys()]): Promise<boolean> {
    if (!this.written) await this.client.apply(namespace(APPS));
    for (const name of this.machines.keys()) if (!names.includes(name)) this.machines.delete(name);
    for (const name of names) if (!this.machines.has(name)) this.add(name);
    const objects = [...this.machines.values()].flatMap((machine): Manifest[] => [
      { apiVersion: 'v1', kind: 'Node', metadata: { name: machine.name }, status: machine.status() },
      ...machine.pods(),
    ]);
    const before = this.written ?? new Map<string, Manifest>();
    const after = new Map(objects.map((object) => [`${object.kind} ${object.metadata.name}`, object]));
    this.written = after;
    const changed = [...after].filter(([id, { status }]) => !isDeepStrictEqual(status, before.get(id)?.status));
    await Promise.all([
      ...[...before].map(([id, old]) => old.kind === 'Pod' && !after.has(id) && this.client.remove(old)),
      ...changed.map(([id, object]) =>
        object.kind === 'Pod' && !before.has(id)
          ? this.client.apply(object)
          : this.client.patch(object, { status: object.status }, 'status'),
      ),
    ]);
    return changed.some(([, { kind }]) => kind === 'Node');
  }

  /** Drains the node, and shuts it down. Its workloads go to the node that booted last, as the others are tainted. */
  async shutDown(name: string): Promise<void> {
    const machine = this.machines.get(name);
    if (!machine) return;
    const others = [...this.machines.values()].filter((other) => other !== machine && other.isUp);
    const [host] = others.sort((a, b) => b.bootedAt - a.bootedAt);
    for (const { workload, fate } of machine.guests.splice(0))
      if (host && (fate === 'runs' || fate === 'crashes')) this.place(host, workload, fate);
    machine.shutDown();
    await this.report();
  }

  /** False if the node does not come up. Drained pods do not return, but a new one may be put there. */
  async boot(name: string, config: string): Promise<boolean> {
    const machine = this.machines.get(name);
    if (!machine) return false;
    const fault = await this.faultOf(config, name);
    machine.boot(fault);
    if (fault === 'no-boot') return false;
    const { random } = this.around;
    if (fault || random() >= 0.3) this.place(machine, ['Deployment', 'cart'], 'runs');
    for (const [workload, fate] of LEFTOVERS) if (random() > 0.6) this.place(machine, workload, fate);
    await this.report();
    return true;
  }

  /** Puts a pod on the node that keeps crashing, and that will do so on any other. */
  addCrashingPod(name: string): void {
    const machine = this.machines.get(name);
    if (machine) this.place(machine, ['Deployment', 'legacy'], 'crashes', machine.bootedAt);
  }

  /** The alerts that fire, as Alertmanager lists them. */
  alerts(): object[] {
    const alert = (alertname: string, severity: string, since: number, node = ''): object => ({
      fingerprint: alertname + node,
      labels: { alertname, severity, ...(node && { node }) },
      startsAt: stamp(since),
      status: { state: 'active' },
    });
    const broken = [...this.machines.values()].filter(({ fault }) => fault === 'alert');
    return [
      alert('Watchdog', 'none', 0),
      ...broken.map(({ name, bootedAt }) => alert('StorageDegraded', 'critical', bootedAt, name)),
    ];
  }

  private add(name: string): void {
    const { now, minuteMs } = this.around;
    const machine = new Machine(name, this.around, now() - 24 * 60 * minuteMs);
    if (this.written) machine.boot(undefined);
    this.place(machine, ['Deployment', 'cart'], 'runs', machine.bootedAt);
    this.machines.set(name, machine);
  }

  private place(machine: Machine, workload: Workload, fate: Guest['fate'], arrivedAt = this.around.now()): void {
    machine.guests.push({ workload, fate, arrivedAt, suffix: `${machine.name}-${this.podsMade++}` });
  }

  private async faultOf(config: string, name: string): Promise<Fault | undefined> {
    const found = await this.client.get(ref({ apiVersion: MCO_V1, kind: 'MachineConfig' }, config));
    const mark = marks.parse(strings.parse(found?.metadata.annotations));
    const order = [...new Set([...(this.booted.get(config) ?? []), name])];
    this.booted.set(config, order);
    return order.indexOf(name) + 1 >= mark[BREAKS_FROM] ? mark[BREAKS] : undefined;
  }
}
