import { createHash } from 'node:crypto';
import type { Manifest } from '../manifest.ts';
import { disruptionPolicies, file, pool, poolNode, RESTART_CHRONY, renderedConfig } from './machine-config.ts';

const STEPS = ['start', 'harmless', 'reboot', 'both'] as const;

interface PoolWithChanges {
  pool: Manifest;
  nodes: Manifest[];
  /** The rendered configs. `harmless` restarts a service, `reboot` has a kernel argument, and `both` has both. */
  configs: Record<(typeof STEPS)[number], string>;
  objects: Manifest[];
}

/** A pool at rest, with configs to move to. They are named as the operator names them, because the guard goes by that. */
export function poolWithChanges(name: string, nodeCount: number): PoolWithChanges {
  const [start = '', harmless = '', reboot = '', both = ''] = STEPS.map(
    (step) => `rendered-${name}-${createHash('sha256').update(step).digest('hex').slice(0, 32)}`,
  );
  const chrony = [file('/etc/chrony.conf', 'server b\n')];
  const hugepages = { kernelArguments: ['hugepages=16'] };
  const made = pool(name, start, { nodes: nodeCount });
  const nodes = Array.from({ length: nodeCount }, (_, n) => poolNode(`${name}-${n}`, [name], start));
  const rendered = [
    renderedConfig(start),
    renderedConfig(harmless, chrony),
    renderedConfig(reboot, [], hugepages),
    renderedConfig(both, chrony, hugepages),
  ];
  const objects = [disruptionPolicies({ files: [RESTART_CHRONY] }), ...rendered, ...nodes, made];
  return { pool: made, nodes, configs: { start, harmless, reboot, both }, objects };
}

/** A window that does not open within the next two days. */
export function windowInThreeDays(): string {
  const day = new Date(Date.now() + 3 * 24 * 3_600_000).toUTCString().slice(0, 3);
  return `${day} 22:00-04:00 Europe/Berlin`;
}
