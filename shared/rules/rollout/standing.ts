import { type Verdict, withDeadline } from '../../engine/verdict.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Forecast } from '../../rollouts/forecast.ts';
import type { ImageState } from '../../rollouts/image.ts';
import { brokenBuild, describeEndedBuild, howToBuildAgain } from '../../rollouts/obstacles/builds.ts';
import { whyStalled } from '../../rollouts/standstill.ts';
import { listed, shellWord } from '../../text.ts';
import { whyHoldDoesNothing } from './hold.ts';
import type { Snapshot } from './observe.ts';
import { verdict } from './reasons.ts';

/** What stands for the pool, besides the hold and the annotation. */
export function standing(snapshot: Snapshot, forecast: Forecast | undefined, sentence: string): Verdict {
  const { pool, image, missingConfig } = snapshot;
  if (forecast?.unreconcilable) return verdict('Unreconcilable', sentence);
  const trouble = image && buildTrouble(image, pool.spec.paused, sentence);
  if (trouble) return trouble;
  if (missingConfig) {
    const problem = `MachineConfig ${missingConfig} does not exist, so what the change will cost is unknown.`;
    const cure =
      'This has lasted over 15 minutes. A node cannot update from or to a config that does not exist: check the conditions of the pool.';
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
    const problem = `${nameOf(pool)} is stalled, as ${stall}, so a change may be stuck.`;
    return verdict('PoolStalled', `${problem} To see why: poolwarden pools ${shellWord(nameOf(pool))}`);
  }
  if (unrendered !== 'forbidden' && unrendered.length > 0) {
    const overdue = verdict(
      'NotRenderedOverdue',
      'The pool has not rendered a change in over 15 minutes. Check its conditions, and those of its KubeletConfigs.',
    );
    return withDeadline(verdict('NotYetRendered', 'The pool has yet to render a change.'), {
      about: `render of ${unrendered}`,
      overdue,
    });
  }
  const isStatusBehind = ![pool.spec.configuration.name, ''].includes(pool.status.configuration.name);
  const message = `No change is pending.${isStatusBehind ? " Every node has the pool's target config, and its status has yet to say so." : ''}`;
  return verdict(whyHoldDoesNothing(snapshot) ? 'HoldNotPossible' : 'NothingPending', message);
}

export function describeUnrendered({ unrendered }: Snapshot): string | undefined {
  if (unrendered === 'forbidden')
    return 'You may not list MachineConfigs, so whether the pool has rendered all of them was not checked.';
  if (unrendered.length === 0) return undefined;
  return `The pool selects MachineConfig ${listed(unrendered, 5)}, which is not yet rendered, so the cost of that change is unknown.`;
}

function buildTrouble(image: ImageState, isPaused: boolean, sentence: string): Verdict | undefined {
  const broken = brokenBuild(image, isPaused);
  if (broken) return verdict(broken.reason, broken.message);
  const { build, osConfig, waitingFor } = image;
  const [waiting, cure] = [verdict('AwaitingImage', sentence), howToBuildAgain(image, isPaused)];
  if (build?.state === 'Succeeded' && waitingFor) {
    const problem = `Build ${nameOf(build)} succeeded over 15 minutes ago, but MachineOSConfig ${nameOf(osConfig)} does not name its image, so no node can get it.`;
    const overdue = verdict('ImageNotNamed', `${problem} ${cure}`);
    return withDeadline(waiting, { about: `image of ${nameOf(build)}`, overdue });
  }
  if (build?.state !== 'Interrupted') return undefined;
  // The operator may start another by itself.
  return withDeadline(waiting, {
    about: nameOf(build),
    overdue: verdict('BuildFailed', `${describeEndedBuild(build)} ${cure}`),
  });
}
