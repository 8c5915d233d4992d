import { HOLD } from '../../annotations.ts';
import type { MachineConfig } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { openShiftReleaseOf } from '../../openshift/release-table.ts';
import { shellWord } from '../../text.ts';
import { isGuarded } from '../window/settings.ts';
import { type Marker, markerOf, pausePatch } from './marker.ts';
import { isClaimUnproven, isPausedByUs } from './ownership.ts';

/** A pause with Poolwarden's marker that only a person can end. The message has the command. */
export interface Stranded {
  reason: 'HoldStranded' | 'ReleaseChanged';
  message: string;
}

/** Why Poolwarden must not end a pause that has its marker. `target` is the pool's target config, if that exists. */
export function whyStranded(pool: Pool, target: MachineConfig | undefined): Stranded | undefined {
  if (isClaimUnproven(pool)) return unproven(pool);
  if (!isPausedByUs(pool)) return undefined;
  const marker = markerOf(pool);
  const targetName = pool.spec.configuration.name;
  if (!marker) return cannotUnpause(pool, `the value of the annotation ${HOLD} cannot be read`);
  // A window holds upgrades like any other change, and has its own rule for a new minor release.
  if (isGuarded(pool)) return undefined;
  if (target)
    return openShiftReleaseOf(target) === marker.release
      ? undefined
      : releaseChanged(pool, marker, openShiftReleaseOf(target));
  if (marker.target === targetName) return undefined;
  return cannotUnpause(
    pool,
    `the pool's target, MachineConfig ${targetName}, does not exist. Without the target, Poolwarden cannot tell whether an upgrade has begun`,
  );
}

/** For a pool that is ignored, and for observe mode. */
export function whyStrandedWithoutWrites(pool: Pool): Stranded | undefined {
  if (isClaimUnproven(pool)) return unproven(pool);
  const cause = "an annotation on the pool turns Poolwarden's writes off, or Poolwarden runs in observe mode";
  return isPausedByUs(pool) ? cannotUnpause(pool, cause) : undefined;
}

function unproven(pool: Pool): Stranded {
  const problem = `This pool is paused and has Poolwarden's annotation ${HOLD}, but its metadata.managedFields do not show that Poolwarden paused it. Poolwarden therefore will not unpause it. This happens when a pool is restored from a backup.`;
  const cure = `To keep the pool paused and unpause it yourself later, remove the annotation. To unpause the pool now: ${unpauseCommand(pool)}`;
  return { reason: 'HoldStranded', message: `${problem} ${cure}` };
}

function cannotUnpause(pool: Pool, cause: string): Stranded {
  const message = `Poolwarden paused this pool and cannot unpause it, because ${cause}. To unpause the pool yourself: ${unpauseCommand(pool)}`;
  return { reason: 'HoldStranded', message };
}

/**
 * If someone pauses a pool that is already paused, nothing records it. People often pause pools for an upgrade, so the
 * pool stays paused once the release of its target has changed.
 */
function releaseChanged(pool: Pool, marker: Marker, release: string): Stranded {
  // The command sets `yielded`. If it only removed the marker, Poolwarden would pause the pool again.
  const command = unpauseCommand(pool, { target: pool.spec.configuration.name, release, yielded: true });
  const problem = `Poolwarden paused this pool at OpenShift ${marker.release || 'of an unknown release'}, but the pool's target config now belongs to OpenShift ${release || 'of an unknown release'}. Someone may rely on the pause during the upgrade, so Poolwarden leaves the pool paused.`;
  const cure = `To keep the pool paused and unpause it yourself later, remove the annotation ${HOLD}. To unpause the pool now: ${command}`;
  return { reason: 'ReleaseChanged', message: `${problem} ${cure}` };
}

function unpauseCommand(pool: Pool, leaving: Marker | null = null): string {
  const patch = JSON.stringify(pausePatch(leaving, false));
  return `oc patch machineconfigpool ${shellWord(nameOf(pool))} --type merge -p ${shellWord(patch)}`;
}
