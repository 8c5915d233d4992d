import { HOLD_OPT_IN } from '../../annotations.ts';
import { type Reasons, type Verdict, verdictsFor, withDeadline } from '../../engine/verdict.ts';
import { whyNeverPaused } from '../../gates/ownership.ts';
import { NEVER_PAUSED } from '../../gates/words.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { CANNOT_LIST_MACHINE_CONFIGS, describeMissingConfig, describeNotYetRendered } from '../../rollouts/caveats.ts';
import type { Forecast } from '../../rollouts/forecast.ts';
import { brokenBuild, describeEndedBuild, howToBuildAgain } from '../../rollouts/obstacles/configs.ts';
import { isRenderInterrupted, whyStalled } from '../../rollouts/obstacles/degraded.ts';
import type { ImageState } from '../../rollouts/pending.ts';
import { isSwitchedOn } from '../../switches.ts';
import { shellWord } from '../../text.ts';
import { pauseReasons } from '../pool-write.ts';
import type { Snapshot } from './observe.ts';

export const reasons = {
  ForecastUpdated: 'changed',
  ForecastRemoved: 'changed',
  ...pauseReasons,
  Unreconcilable: 'blocked',
  ReadOnlyPath: 'blocked',
  BuildFailed: 'blocked',
  BuildMissing: 'blocked',
  ImageNotNamed: 'blocked',
  RenderedConfigOverdue: 'blocked',
  NotRenderedOverdue: 'blocked',
  NotYetRendered: 'waiting',
  AwaitingImage: 'waiting',
  RenderedConfigMissing: 'waiting',
  ChangePending: 'reported',
  PoolStalled: 'reported',
  HoldNotPossible: 'reported',
  NothingPending: 'unchanged',
} as const satisfies Reasons;

export const verdict = verdictsFor(reasons);

/** The verdict on the pool as it is now, apart from the hold and from any write of the forecast annotation. */
export function currentVerdict(snapshot: Snapshot, forecast: Forecast | undefined, sentence: string): Verdict {
  const { pool, image, missingConfig } = snapshot;
  if (forecast?.unreconcilable) return verdict('Unreconcilable', sentence);
  if (snapshot.change?.readOnlyPaths.length) return verdict('ReadOnlyPath', sentence);
  const trouble = image && buildTrouble(image, pool.spec.paused, sentence);
  if (trouble) return trouble;
  if (missingConfig) {
    const problem = describeMissingConfig(missingConfig);
    const cure =
      'The MachineConfig has been missing for over 15 minutes. ' +
      'A node cannot update from or to a config that does not exist. Check the conditions of the pool.';
    return withDeadline(verdict('RenderedConfigMissing', problem), {
      about: missingConfig,
      overdue: verdict('RenderedConfigOverdue', `${problem} ${cure}`),
    });
  }
  if (!forecast) return whileNothingIsPending(snapshot);
  return verdict(forecast.ready ? 'ChangePending' : 'AwaitingImage', sentence);
}

function whileNothingIsPending(snapshot: Snapshot): Verdict {
  const { pool, unrendered } = snapshot;
  const stall = whyStalled(pool, [], false);
  if (stall) {
    const problem = `Pool ${nameOf(pool)} is stalled, because ${stall}. A change may be stuck.`;
    return verdict('PoolStalled', `${problem} To see why: poolwarden pools ${shellWord(nameOf(pool))}`);
  }
  if (unrendered !== 'forbidden' && unrendered.length > 0) {
    const overdue = verdict(
      'NotRenderedOverdue',
      'A change to the pool has waited over 15 minutes to be rendered. Check the conditions of the pool and of its KubeletConfigs.',
    );
    return withDeadline(verdict('NotYetRendered', 'A change to the pool is waiting to be rendered.'), {
      about: `render of ${unrendered}`,
      overdue,
    });
  }
  // This wait has no deadline, because the rule `pool-health` reports a fault that lasts.
  if (isRenderInterrupted(pool))
    return verdict(
      'NotYetRendered',
      "The Machine Config Operator cannot render the pool's config just now, so a change may be on its way.",
    );
  const isStatusBehind = ![pool.spec.configuration.name, ''].includes(pool.status.configuration.name);
  const behind = " Every node already runs the pool's target config, but the pool's status does not show that yet.";
  const message = `No change is pending.${isStatusBehind ? behind : ''}`;
  return verdict(whyHoldDoesNothing(pool) ? 'HoldNotPossible' : 'NothingPending', message);
}

/** Explains why a pool that asks for the hold can never have it. Undefined for every other pool. */
export function whyHoldDoesNothing(pool: Pool): string | undefined {
  const why = isSwitchedOn(pool, HOLD_OPT_IN) ? whyNeverPaused(pool) : undefined;
  return why && `The annotation ${HOLD_OPT_IN} does nothing on this pool. ${NEVER_PAUSED[why]}`;
}

export function describeUnrendered({ unrendered }: Snapshot): string | undefined {
  if (unrendered === 'forbidden') return CANNOT_LIST_MACHINE_CONFIGS;
  return unrendered.length > 0 ? describeNotYetRendered(unrendered) : undefined;
}

function buildTrouble(image: ImageState, isPaused: boolean, sentence: string): Verdict | undefined {
  const broken = brokenBuild(image, isPaused);
  if (broken) return verdict(broken.reason, broken.message);
  const { build, osConfig, waitingFor } = image;
  const waiting = verdict('AwaitingImage', sentence);
  const cure = howToBuildAgain(image, isPaused);
  if (build?.state === 'Succeeded' && waitingFor) {
    const problem =
      `MachineOSBuild ${nameOf(build)} succeeded over 15 minutes ago, ` +
      `but the status of MachineOSConfig ${nameOf(osConfig)} still does not name the new image. ` +
      `Until it does, no node can get that image.`;
    const overdue = verdict('ImageNotNamed', `${problem} ${cure}`);
    return withDeadline(waiting, { about: `image of ${nameOf(build)}`, overdue });
  }
  if (build?.state !== 'Interrupted') return undefined;
  // The operator may replace an interrupted build by itself, so it gets some time to do that.
  return withDeadline(waiting, {
    about: nameOf(build),
    overdue: verdict('BuildFailed', `${describeEndedBuild(build)} ${cure}`),
  });
}
