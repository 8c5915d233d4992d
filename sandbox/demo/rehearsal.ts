import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE_MS } from '../../shared/clock.ts';
import { messageOf } from '../../shared/errors.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import type { Manifest } from '../manifest.ts';
import { disruptionPolicies, MCO, machineConfig, pool, poolNode, RESTART_CHRONY } from '../objects/machine-config.ts';
import { MachinesStandIn } from '../stand-ins/machines.ts';
import { type NodeControllerStandIn, nodeControllerFor } from '../stand-ins/node-controller.ts';
import { listPools } from '../stand-ins/reading.ts';
import { renderPools } from '../stand-ins/render-controller.ts';
import type { Stage } from './stage.ts';

/** The pools that the guides name, with the number of their nodes. */
const POOLS = { master: 1, worker: 3, cnf: 2, lab: 1 };
/** A node's update takes three steps. */
const STEP_MS = 1000;
const STEPS_IN_A_SWEEP = 5;
/** A healthy reboot makes no noise here, and a fault looks old enough to stop a pool at once. */
const IMPATIENT = { random: (): number => 0, minuteMs: 1000, faultAgeMs: 20 * MINUTE_MS };

/** A small cluster in which the stand-ins keep running, so that a person can follow the guides. */
export class Rehearsal {
  private readonly stage: Stage;
  private readonly controllers = new Map<string, NodeControllerStandIn>();
  private targets = '';

  constructor(stage: Stage) {
    this.stage = stage;
  }

  async prepare(): Promise<void> {
    const { admin } = this.stage;
    const pools = Object.entries(POOLS).map(([name, nodes]) => {
      const made = pool(name, '', { nodes });
      // A manifest that sets `paused` would draw a warning.
      return { ...made, spec: { ...(made.spec as object), paused: undefined } };
    });
    await admin.apply(
      disruptionPolicies({ files: [RESTART_CHRONY] }),
      ...['master', 'worker'].map(baseConfig),
      ...pools,
    );
    await renderPools(admin, pools);
    const targets = new Map((await listPools(admin)).map(({ metadata, spec }) => [metadata.name, spec.configuration]));
    for (const [name, count] of Object.entries(POOLS))
      for (let n = 0; n < count; n++)
        await admin.apply(poolNode(`${name}-${n}`, [name], targets.get(name)?.name ?? ''));
    await this.step();
  }

  /** The timer of `pool-paused` fires every few seconds here, so that a soak ends and a window opens on time. */
  async runUntil(signal: AbortSignal): Promise<void> {
    let told = '';
    for (let steps = 1; !signal.aborted; steps++) {
      try {
        await this.step();
        if (steps % STEPS_IN_A_SWEEP === 0) await this.sweep();
      } catch (error) {
        const message = `A stand-in failed, and keeps trying: ${messageOf(error)}`;
        if (message !== told && !signal.aborted) this.stage.audience.line('stand-in', message);
        told = message;
      }
      await sleep(STEP_MS);
    }
  }

  private async sweep(): Promise<void> {
    await this.stage.functions.get('pool-paused')?.sweep();
  }

  private async step(): Promise<void> {
    const { admin, sandbox } = this.stage;
    const pools = await admin.list(Pools);
    await renderPools(admin, pools);
    // The real node controller waits some seconds, in which Poolwarden sees the nodes as they were before the change.
    const targets = (await listPools(admin)).map(({ spec }) => spec.configuration.name).join();
    if (targets !== this.targets) await this.sweep();
    this.targets = targets;
    for (const { name } of pools.map(({ metadata }) => metadata)) {
      const controller =
        this.controllers.get(name) ??
        (await nodeControllerFor(sandbox, name, { machines: new MachinesStandIn(admin, IMPATIENT) }));
      this.controllers.set(name, controller);
      await controller.step();
    }
  }
}

function baseConfig(role: string): Manifest {
  const units = [{ name: 'kubelet.service', enabled: true, contents: '[Service]\nExecStart=/usr/bin/kubelet\n' }];
  const config = { ignition: { version: '3.5.0' }, systemd: { units } };
  return machineConfig(`00-${role}`, [], { config }, { labels: { [`${MCO}/role`]: role } });
}
