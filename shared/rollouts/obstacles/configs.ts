import { isDeepStrictEqual } from 'node:util';
import { MCO } from '../../openshift/core.ts';
import {
  acceptanceOf,
  byDottedName,
  describeKubeletConfig,
  IN_OWN_FILE,
  isBeingRetried,
  type KubeletConfig,
  rejectionOf,
  whereToEdit,
  winnerOn,
} from '../../openshift/kubelet-configs.ts';
import type { OsBuild } from '../../openshift/layering.ts';
import { type KubeObject, nameOf } from '../../openshift/meta.ts';
import { inRelease } from '../../openshift/release-table.ts';
import type { StallReason } from '../../reasons.ts';
import { listed, quoted, shellWord } from '../../text.ts';
import { NORMALLY_PASSES } from '../caveats.ts';
import type { ConfigsOfKind, Health } from '../health.ts';
import type { ImageState } from '../pending.ts';
import { asWarning, type Remark, remark, stall } from '../remark.ts';

/**
 * Finds KubeletConfigs or ContainerRuntimeConfigs that have failed, or that the operator has not processed yet. From
 * 4.14, one such config stops all rendering for its pools, and no condition of the pool says so.
 */
export function configsInTheWay(
  { kind: { kind, plural }, configs, gap }: ConfigsOfKind,
  { pool, target }: Health,
): { blockers: Remark<StallReason>[]; warnings: Remark[] } {
  const unchecked = `Poolwarden could not check every ${kind}. One that has failed can stop all changes to its pool.`;
  const unseen = gap
    ? [{ ...remark('note', { kind, name: '' }, 'NotCollected', `${unchecked} ${gap.message}`), gap, asksForKind: true }]
    : [];
  const stopsRendering = inRelease(target, 'failedConfigStopsRendering') !== false;
  const found = configs.flatMap((config: KubeletConfig & KubeObject): Remark<StallReason>[] => {
    const name = nameOf(config);
    const acceptance = acceptanceOf(config);
    const effect = stopsRendering
      ? 'Until then, the Machine Config Operator renders no change of any kind for the pool.'
      : `Until then, the ${kind} has no effect.`;
    const next = `To see the ${kind}: oc get ${plural} ${shellWord(name)} -o yaml`;
    if (acceptance === 'rejected') {
      const message = `${kind} ${name} has failed (${quoted(rejectionOf(config))}). Correct it or delete it. ${effect} ${next}`;
      return [stall({ kind, name }, 'ConfigFailed', `${kind} ${name} has failed`, message)];
    }
    const wait = { about: `${kind} ${name} ${config.metadata.generation}` };
    if (isBeingRetried(config)) {
      const message = describeRetry(kind, config);
      const since = config.status.conditions.at(-1)?.lastTransitionTime;
      return [
        {
          ...stall({ kind, name }, 'ConfigFailed', `${kind} ${name} is being retried`, message),
          wait: { ...wait, since },
        },
      ];
    }
    // If all the files were written by hand, a config without a status is normal and means nothing. If the pool comes
    // from a dump (it has a uid), such a config is a new manifest that the operator has not seen.
    const saysNothing = config.mayBeStripped && !pool.metadata.uid && config.status.conditions.length === 0;
    if (acceptance === 'accepted' || saysNothing) return [];
    const message = `The Machine Config Operator has not processed ${kind} ${name} yet. ${effect} ${next}`;
    return [{ ...stall({ kind, name }, 'ConfigUnobserved', `${kind} ${name} is not processed yet`, message), wait }];
  });
  return stopsRendering
    ? { blockers: found, warnings: unseen }
    : { blockers: [], warnings: [...found.map(asWarning), ...unseen] };
}

/** KubeletConfigs are never merged. The kubelet.conf of the last one completely replaces that of the others. */
export function hiddenKubeletConfigs({ pool, kubeletConfigs: { configs } }: Health): Remark[] {
  const winner = winnerOn(pool, configs);
  if (!winner) return [];
  return configs.flatMap((config) => {
    const lost = acceptanceOf(config) === 'rejected' ? [] : settingsLost(config, winner);
    if (lost.length === 0) return [];
    return {
      severity: 'warning',
      reason: 'KubeletConfigHidden',
      kind: 'KubeletConfig',
      name: nameOf(config),
      brief: `KubeletConfig ${nameOf(winner)} hides ${nameOf(config)}`,
      message: describeHidden(config, winner, lost),
    };
  });
}

/** The names of the settings in `hidden` that `winner`, the KubeletConfig in effect, lacks or sets to another value. */
function settingsLost(hidden: KubeletConfig, winner: KubeletConfig): string[] {
  const settingsOf = ({ spec }: KubeletConfig): [string, unknown][] =>
    byDottedName({ ...spec.kubeletConfig, tlsSecurityProfile: spec.tlsSecurityProfile });
  const kept = new Map(settingsOf(winner));
  const replacesOwnFile = [...kept.keys()].some((name) => IN_OWN_FILE.includes(name));
  return settingsOf(hidden)
    .filter(
      ([name, value]) => !isDeepStrictEqual(value, kept.get(name)) && (replacesOwnFile || !IN_OWN_FILE.includes(name)),
    )
    .map(([name]) => name)
    .sort();
}

export function howToBuildAgain({ osConfig }: ImageState, isPaused: boolean): string {
  const rebuild = `oc annotate machineosconfig ${shellWord(nameOf(osConfig))} ${MCO}/rebuild=`;
  return `${isPaused ? 'The pool stays paused. ' : ''}To build the image again: ${rebuild}`;
}

export function describeEndedBuild(build: OsBuild): string {
  return `MachineOSBuild ${nameOf(build)} ended in the state ${build.state} (${build.message ? quoted(build.message) : 'no message'}).`;
}

/** Finds a failed or missing build of a layered pool's image. In both cases a person must start a new build. */
export function brokenBuild(image: ImageState, isPaused: boolean): Remark<'BuildFailed' | 'BuildMissing'> | undefined {
  const { build, osConfig, missingBuild } = image;
  const kind = 'MachineOSBuild';
  const cure = howToBuildAgain(image, isPaused);
  if (build?.state === 'Failed') {
    const name = nameOf(build);
    const message = `${describeEndedBuild(build)} ${cure}`;
    return stall({ kind, name }, 'BuildFailed', `build ${name} failed`, message);
  }
  if (!missingBuild) return undefined;
  const message = describeMissingBuild(nameOf(osConfig), missingBuild, cure);
  const brief = `build ${missingBuild} does not exist`;
  return stall({ kind, name: missingBuild }, 'BuildMissing', brief, message);
}

function describeRetry(kind: string, config: KubeletConfig): string {
  return (
    `The Machine Config Operator could not finish processing ${kind} ${nameOf(config)} ` +
    `(${quoted(rejectionOf(config))}). It has not refused the ${kind}. ${NORMALLY_PASSES}`
  );
}

function describeHidden(config: KubeletConfig, winner: KubeletConfig, lost: string[]): string {
  return (
    `${describeKubeletConfig(config)} is hidden by ${describeKubeletConfig(winner)}, ` +
    `because a pool uses only its last KubeletConfig. These settings of KubeletConfig ${nameOf(config)} do not reach ` +
    `the nodes: ${listed(lost, 10)}. To keep these settings, add them to ${whereToEdit(winner)}.`
  );
}

function describeMissingBuild(osConfig: string, missingBuild: string, cure: string): string {
  return (
    `MachineOSConfig ${osConfig} names MachineOSBuild ${missingBuild} as its current build, ` +
    `but that MachineOSBuild does not exist. ${cure}`
  );
}
