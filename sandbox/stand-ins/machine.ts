import type { Manifest } from '../manifest.ts';
import { condition } from '../objects/machine-config.ts';
import { type PodState, podOf, stamp, type Workload } from './pods.ts';

/** The ways in which a config can break a node. Each lasts until the node boots another config. */
export const FAULTS = [
  'no-boot',
  'not-ready',
  'reboots',
  'device',
  'huge-pages',
  'crash',
  'pull',
  'container',
  'sandbox',
  'daemon-unready',
  'daemon-rejected',
  'alert',
] as const;
export type Fault = (typeof FAULTS)[number];

export interface Surroundings {
  now(): number;
  /** How long a minute of a reboot's noise lasts. A sandbox that a person watches makes it short. */
  minuteMs: number;
  /** Decides how much noise each reboot makes. At 0 there is the least, and near 1 the most that is still normal. */
  random(): number;
  /** A boot that breaks the node is dated this long ago, so that nobody has to wait for the fault to last. */
  faultAgeMs: number;
}

/** A pod that the scheduler has put on a node, and that a drain removes. */
export interface Guest {
  workload: Workload;
  suffix: string;
  arrivedAt: number;
  /** `crashes` is a workload that fails on every node, whatever the config. */
  fate: 'runs' | 'crashes' | 'Succeeded' | 'Failed' | 'rejected';
}

/** For how many minutes after a boot each part is still coming up. */
const LONGEST = { daemon: 10, device: 21 };
const NO_NOISE = { daemon: 0, device: 0, trouble: '', drift: 0 };

/** One node and its pods, as its kubelet would report them at the present time. */
export class Machine {
  readonly name: string;
  guests: Guest[] = [];
  fault: Fault | undefined;
  bootedAt: number;
  private readonly around: Surroundings;
  private boots = 0;
  private earlierRestarts = 0;
  private readySince: number;
  private shutDownAt: number | undefined;
  /** A quick reboot is over before the node's conditions show it. */
  private isQuick = false;
  private noise = NO_NOISE;

  constructor(name: string, around: Surroundings, bootedAt: number) {
    this.name = name;
    this.around = around;
    this.bootedAt = this.readySince = bootedAt;
  }

  get isUp(): boolean {
    return this.shutDownAt === undefined && this.downSince() === undefined;
  }

  shutDown(): void {
    this.isQuick = this.isUp && this.around.random() < 0.15;
    this.shutDownAt = this.downSince() ?? this.around.now();
  }

  boot(fault: Fault | undefined): void {
    const { now, random, faultAgeMs } = this.around;
    this.isQuick &&= fault !== 'no-boot';
    if (fault === 'no-boot') return;
    this.earlierRestarts = this.boots++ === 0 ? 1 : (this.daemon().restarts ?? 0) + 1;
    this.bootedAt = now() - (fault ? faultAgeMs : 0);
    if (!this.isQuick) this.readySince = this.bootedAt;
    this.fault = fault;
    this.shutDownAt = undefined;
    const trouble = ['unready', 'ImagePullBackOff', 'CrashLoopBackOff'][Math.floor(random() * 3)] ?? '';
    const drift = Math.floor(random() * 4000);
    this.noise = { daemon: random() * LONGEST.daemon, device: random() * LONGEST.device, trouble, drift };
  }

  status(): object {
    const downSince = this.downSince();
    const again = this.bootsAgain();
    const upSince = again > 0 ? this.after(again * 8) : this.readySince;
    const ready = condition('Ready', true, { lastTransitionTime: stamp(downSince ?? upSince) });
    const hasDevice = this.fault !== 'device' && this.minutesUp() >= this.noise.device;
    return {
      conditions: [downSince === undefined ? ready : { ...ready, status: 'Unknown', reason: 'NodeStatusUnknown' }],
      nodeInfo: { bootID: `${this.name}-${this.boots}-${again}` },
      allocatable: {
        memory: `${64_000_000 - this.noise.drift}Ki`,
        'nvidia.com/gpu': hasDevice ? '2' : '0',
        'hugepages-1Gi': this.fault === 'huge-pages' ? '0' : '4Gi',
        'hugepages-2Mi': '0',
      },
    };
  }

  pods(): Manifest[] {
    const downSince = this.downSince();
    const pod = (workload: Workload, suffix: string, state: PodState): Manifest => {
      const isCutOff = downSince !== undefined && state.is === 'ready';
      return podOf(workload, suffix, this.name, isCutOff ? { ...state, is: 'unready', since: downSince } : state);
    };
    // A DaemonSet replaces a pod that has failed, again and again.
    const round = Math.floor(this.minutesUp() / 4);
    return [
      this.fault === 'daemon-rejected'
        ? pod(['DaemonSet', 'storage'], `${this.name}-${round}`, { is: 'rejected', since: this.after(round * 4) })
        : pod(['DaemonSet', 'storage'], this.name, this.daemon()),
      ...this.guests.map((guest) => pod(guest.workload, guest.suffix, this.stateOf(guest))),
    ];
  }

  private daemon(): PodState {
    const { daemon: minutes, trouble } = this.noise;
    const up = this.minutesUp();
    const crashes = trouble === 'CrashLoopBackOff' ? Math.floor(Math.min(up, minutes) / 2) : 0;
    const restarts = {
      restarts: this.earlierRestarts + crashes,
      restartedAt: this.after(crashes * 2),
      hasCrashed: crashes > 0,
    };
    const since = this.bootedAt;
    if (up < minutes) return { is: up < minutes / 3 ? 'ContainerCreating' : trouble, since, ...restarts };
    if (this.fault === 'daemon-unready') return { is: 'unready', since, ...restarts };
    return { is: 'ready', since: this.after(minutes), ...restarts };
  }

  private stateOf({ arrivedAt: since, fate }: Guest): PodState {
    if (fate !== 'runs' && fate !== 'crashes') return { is: fate, since };
    const { now, minuteMs } = this.around;
    const age = (now() - since) / minuteMs;
    // No pod starts before the node's network and storage work.
    const startsAt = Math.max(since + minuteMs / 2, this.after(this.noise.daemon));
    if (this.fault === 'sandbox' || now() < startsAt) return { is: 'ContainerCreating', since };
    if (this.fault === 'pull') return { is: Math.floor(age) % 2 ? 'ErrImagePull' : 'ImagePullBackOff', since };
    if (this.fault === 'container') return { is: 'CreateContainerError', since };
    if (this.fault !== 'crash' && fate === 'runs') return { is: 'ready', since: startsAt };
    // The container runs for half a minute, and the kubelet then waits until five minutes have passed.
    const rounds = (now() - startsAt) / minuteMs / 5;
    const [restarts, runs] = [Math.floor(rounds) + 2, rounds % 1 >= 0.9];
    const crashedAt = startsAt + Math.floor(rounds) * 5 * minuteMs;
    const changedAt = runs ? crashedAt + 4.5 * minuteMs : crashedAt;
    return {
      is: runs ? 'ready' : 'CrashLoopBackOff',
      since: changedAt,
      restarts,
      restartedAt: crashedAt,
      hasCrashed: true,
    };
  }

  private downSince(): number | undefined {
    if (this.shutDownAt !== undefined) return this.isQuick ? undefined : this.shutDownAt;
    return this.fault === 'not-ready' && this.minutesUp() >= 1 ? this.after(1) : undefined;
  }

  private bootsAgain(): number {
    return this.fault === 'reboots' ? Math.floor(this.minutesUp() / 8) : 0;
  }

  private minutesUp(): number {
    return ((this.shutDownAt ?? this.around.now()) - this.bootedAt) / this.around.minuteMs;
  }

  private after(minutes: number): number {
    return this.bootedAt + minutes * this.around.minuteMs;
  }
}
