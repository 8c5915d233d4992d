import type { Reader } from '../../cluster/reader.ts';
import { ifKnown, orUnknown } from '../../errors.ts';
import type { Decision } from '../../gates/decision.ts';
import { gateSummaryOf, isHeld } from '../../gates/decision.ts';
import { pauseRemarks } from '../../gates/remarks.ts';
import { heldByPerson } from '../../gates/stop.ts';
import { hasWindow } from '../../gates/window/settings.ts';
import type { ClusterVersion } from '../../openshift/cluster-version.ts';
import { ClusterVersions } from '../../openshift/cluster-version.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { isNewerThanKnown } from '../../openshift/release-table.ts';
import type { Reason } from '../../reasons.ts';
import {
  CANNOT_LIST_MACHINE_CONFIGS,
  describeImageWait,
  describeMissingConfig,
  describeNewerRelease,
  describeNotYetRendered,
  describeTwoReboots,
  POLICIES_UNKNOWN,
  PRESUMED_NOT_LAYERED,
  UNDO_UNRECONCILABLE,
} from '../../rollouts/caveats.ts';
import { describeReadOnly } from '../../rollouts/config-flaws.ts';
import type { Health, Rollout } from '../../rollouts/health.ts';
import { releasesOf } from '../../rollouts/health.ts';
import { hasNoConfig, isUpdating } from '../../rollouts/node-state.ts';
import { aboutPool, type Remark, remark, withoutRepeats } from '../../rollouts/remark.ts';
import { describeKubeletLoss, kubeletLossOf } from '../../rollouts/stalls/lost-kubelet.ts';
import { listed, named, quoted, shellWord } from '../../text.ts';
import type { Unrendered } from '../read-rollout.ts';

/** What goes with a pool's forecast, including what the forecast could not see. */
export function rolloutRemarks(health: Health, unrendered: Unrendered, decision: Decision): Remark[] {
  const { pool, rollout } = health;
  const known = ifKnown(rollout);
  return withoutRepeats([
    ...onGaps(health),
    ...onNodes(health, decision),
    ...onRendering(pool, known?.missingConfig, unrendered),
    ...(known?.change ? onChange(pool, known.change) : []),
  ]);
}

function note(pool: Pool, reason: Reason, message: string): Remark {
  return remark('note', aboutPool(nameOf(pool)), reason, message);
}

function warning(pool: Pool, reason: Reason, message: string, brief: string): Remark {
  return { ...remark('warning', aboutPool(nameOf(pool)), reason, message), brief };
}

function* onGaps({ pool, nodes, rollout, gapInNodes }: Health): Iterable<Remark> {
  const ofRollout = [rollout.gap, ifKnown(rollout)?.change?.gap];
  for (const gap of [gapInNodes, ...ofRollout]) if (gap) yield { ...note(pool, gap.reason, gap.message), gap };
  if (nodes.length === 0 && pool.status.machineCount > 0 && !gapInNodes) {
    const message = `Poolwarden saw no node of pool ${nameOf(pool)}, so this report relies on the pool's own status.`;
    yield note(pool, 'NotCollected', message);
  }
}

function* onNodes({ pool, nodes, gapInNodes }: Health, decision: Decision): Iterable<Remark> {
  const joining = nodes.filter(hasNoConfig).map(nameOf);
  if (joining.length > 0 && !gapInNodes) {
    const message = describeJoining(joining);
    const brief = `${listed(joining, 3)} ${joining.length > 1 ? 'have' : 'has'} no config yet`;
    yield warning(pool, 'NodeWithoutConfig', message, brief);
  }
  yield* pauseRemarks(decision);
  const updating = nodes.filter(isUpdating).map(nameOf);
  // A pool is meant to be paused while its canary updates.
  const isAsPlanned =
    updating.join() === decision.turn?.soak.node && gateSummaryOf(decision).heldBy.join() === 'canary';
  if (updating.length > 0 && !isAsPlanned && (pool.spec.paused || isHeld(decision))) {
    const message = `The update of ${named('node', updating, 3)} has already begun, and the pause does not stop it.`;
    const brief = `${listed(updating, 3)} ${updating.length > 1 ? 'are' : 'is'} still updating`;
    yield warning(pool, 'StillUpdating', message, brief);
  }
}

function* onRendering(pool: Pool, missingConfig: string | undefined, names: Unrendered): Iterable<Remark> {
  if (!pool.spec.configuration.name) yield note(pool, 'NotYetRendered', 'The pool has no rendered config yet.');
  if (missingConfig) yield note(pool, 'RenderedConfigMissing', describeMissingConfig(missingConfig));
  if (names === 'forbidden') yield note(pool, 'NotCollected', CANNOT_LIST_MACHINE_CONFIGS);
  else if (names.length > 0)
    yield warning(pool, 'NotYetRendered', describeNotYetRendered(names), `not yet rendered: ${listed(names, 1)}`);
}

function* onChange(pool: Pool, change: NonNullable<Rollout['change']>): Iterable<Remark> {
  const { forecast, because, rebootingTwice, readOnlyPaths, pending, gap } = change;
  // `findObstacles` omits this blocker, because the rule `rollout` reports it.
  if (forecast.unreconcilable) {
    const message = `Nodes cannot apply the change to ${listed(because, 5)}. A node that tries becomes Degraded. ${UNDO_UNRECONCILABLE}`;
    const brief = `nodes cannot apply ${listed(because, 2)}`;
    yield { ...warning(pool, 'Unreconcilable', message, brief), severity: 'blocker' };
  }
  if (readOnlyPaths.length > 0) {
    const brief = `nodes cannot write ${listed(readOnlyPaths, 2)}`;
    yield { ...warning(pool, 'ReadOnlyPath', describeReadOnly(readOnlyPaths), brief), severity: 'blocker' };
  }
  const loss = kubeletLossOf(
    pool,
    pending.journeys.map(({ start }) => start),
    pending.to,
  );
  if (loss) {
    const brief = 'the target config has no kubelet';
    yield { ...warning(pool, 'KubeletWillNotStart', describeKubeletLoss(loss), brief), severity: 'blocker' };
  }
  if (isNewerThanKnown(pending.to)) yield note(pool, 'NewerRelease', describeNewerRelease(pending.to));
  if (forecast.waitingFor)
    yield warning(pool, 'AwaitingImage', describeImageWait(forecast.waitingFor), 'the image is not ready');
  if (rebootingTwice.length > 0) yield note(pool, 'RebootsTwice', describeTwoReboots(rebootingTwice));
  if (forecast.reboot === null && !gap) yield note(pool, 'NotCollected', POLICIES_UNKNOWN);
  if (pending.mayBeLayered) yield note(pool, 'NotCollected', PRESUMED_NOT_LAYERED);
}

/** Nothing is said if the ClusterVersion cannot be read. `forbiddenReads` reports a refusal. */
export async function readUpgrade(reader: Reader, health: Health): Promise<Remark[]> {
  const versions = await orUnknown(() => reader.list(ClusterVersions, { ifUncollected: 'none' }));
  return (ifKnown(versions) ?? []).flatMap((version) => upgradeRemarks(health, version));
}

/**
 * What the cluster's upgrade means for a pool. The Machine Config Operator is upgraded almost last, so for most of an
 * upgrade the pools still look finished.
 */
function upgradeRemarks(health: Health, { spec, status: { desired, history } }: ClusterVersion): Remark[] {
  const { pool, isChangePending } = health;
  const { from, to } = releasesOf(health);
  if (!desired.version) return [];
  const goal = quoted(desired.version, 60);
  const isUpgrading = history[0]?.state !== 'Completed' && history.length > 1;
  const isAhead = to ? to !== desired.version : isUpgrading;
  const held = heldByPerson(pool);
  const isLeftOut = !!held && (isAhead || (!!from && from !== desired.version));
  const warning = (
    reason: 'UpgradeAhead' | 'UpgradeLeavesOut' | 'EusUpgradeAhead',
    brief: string,
    message: string,
  ): Remark => ({
    ...remark('warning', aboutPool(nameOf(pool)), reason, message),
    brief,
  });
  const remarks: Remark[] = [];
  if (isAhead) {
    const message = describeUpgradeAhead(pool, goal, !!to);
    remarks.push(warning('UpgradeAhead', `the upgrade to ${goal} is still to come`, message));
  }
  if (isLeftOut) {
    const message = describeLeftOut(pool, held, goal) + secondReboot(from, desired.version, isAhead && isChangePending);
    remarks.push(warning('UpgradeLeavesOut', `left out of the upgrade to ${goal}`, message));
  }
  const odd = !held && hasWindow(pool) && releaseOnTheWay(spec.channel, from, to);
  if (odd)
    remarks.push(warning('EusUpgradeAhead', `its window would reboot it into ${odd}`, describeEusRisk(pool, odd)));
  return remarks;
}

/** The odd release between the nodes' own and that of an EUS channel, unless the pool's target is already beyond it. */
function releaseOnTheWay(channel: string, from: string | null, to: string | null): string | undefined {
  const [last = Number.NaN, running, target = Number.NaN] = [/^eus-(.*)/.exec(channel)?.[1], from, to].map((release) =>
    Number(/^4\.(\d+)/.exec(release ?? '')?.[1]),
  );
  return running === last - 2 && !(target >= last) ? `4.${last - 1}` : undefined;
}

function describeEusRisk(pool: Pool, odd: string): string {
  return (
    `The cluster follows an EUS channel. If the window of pool ${nameOf(pool)} opens in the middle of the upgrade, its ` +
    `nodes reboot into ${odd}, and later once more. To reboot them only once, stop the pool before you upgrade, and ` +
    `resume it at the end: poolwarden stop ${shellWord(nameOf(pool))}`
  );
}

/** An EUS upgrade goes from one even minor release to the next, with the pools paused so that they reboot only once. */
function secondReboot(from: string | null, goal: string, waitsForOtherTarget: boolean): string {
  if (waitsForOtherTarget)
    return ' If you unpause it now, its nodes take the waiting change first, and then reboot again for the upgrade.';
  const [was = Number.NaN, is] = [from ?? '', goal].map((release) => Number(/^4\.(\d+)/.exec(release)?.[1]));
  return was % 2 === 0 && is === was + 1
    ? ` If this is the first half of an EUS upgrade to 4.${was + 2}, unpausing it now costs each node a second reboot.`
    : '';
}

function describeJoining(joining: string[]): string {
  return (
    `No current config is recorded on ${named('node', joining, 3)}. ` +
    'Such a node has only just joined the cluster, or its machine-config-daemon is not running.'
  );
}

function describeUpgradeAhead(pool: Pool, goal: string, isCertain: boolean): string {
  return (
    `The cluster's upgrade to ${goal} ${isCertain ? 'has not reached' : 'may not have reached'} pool ${nameOf(pool)} ` +
    'yet. Each node will drain and reboot for it, and that is not in this forecast.'
  );
}

function describeLeftOut(pool: Pool, held: string, goal: string): string {
  return (
    `Pool ${nameOf(pool)} is ${held}, ` +
    `so the upgrade to ${goal} leaves it out until someone ${held === 'stopped' ? 'resumes' : 'unpauses'} it.`
  );
}
