import { Temporal } from 'temporal-polyfill';
import { HOLD, HOLD_OPT_IN, IGNORE } from '../annotations.ts';
import { nameOf } from '../openshift/meta.ts';
import { isControlPlane, type Pool } from '../openshift/pools.ts';
import { openShiftReleaseOf } from '../openshift/release-table.ts';
import { costOf } from '../rollouts/forecast.ts';
import { isSwitchedOn, switchFault } from '../switches.ts';
import { counted, joinSentences, quoted, shellWord } from '../text.ts';
import { type Decision, gateSummaryOf, isClosed, usableOpeningOf } from './decision.ts';
import type { Facts } from './facts.ts';
import { type GateName, holdsNextNode } from './gate.ts';
import { SRIOV_STATE } from './others.ts';
import { markerOf, type NeverPaused } from './ownership.ts';
import type { Stranded } from './pause.ts';
import { isOwnStop, type Stop } from './stop.ts';
import { isClosedForGood, type NoWindow, type WindowState } from './window/gate.ts';
import { namedSettings } from './window/settings.ts';

// The sentences about a decision. The rules and the commands share them.

const DAYS = 'Mon Tue Wed Thu Fri Sat Sun'.split(' ');
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');
const PULL_SECRET = '/var/lib/kubelet/config.json';
const CA_FILE = /^\/etc\/(pki\/ca-trust|docker\/certs\.d|containers\/certs\.d)\/|\/kubelet-ca\.crt$/;

/** Such as "Sat 9 Jan" and "22:00". */
export function wallClock(stamp: string, zone: string): [day: string, time: string] {
  const local = Temporal.Instant.from(stamp).toZonedDateTimeISO(zone);
  const day = `${DAYS[local.dayOfWeek - 1]} ${local.day} ${MONTHS[local.month - 1]}`;
  return [day, local.toPlainTime().toString({ smallestUnit: 'minute' })];
}

/** Such as "Sat 9 Jan, 22:00 UTC". */
export function utcTime(stamp: string): string {
  return `${wallClock(stamp, 'UTC').join(', ')} UTC`;
}

export function openCommand(pool: Pool): string {
  return `poolwarden window open ${shellWord(nameOf(pool))} --for 2h`;
}

export function resumeCommand(pool: Pool): string {
  return `poolwarden resume ${shellWord(nameOf(pool))}`;
}

export const STOPPING_THE_CONTROL_PLANE =
  'While a pool of the control plane is stopped with a change pending, the ClusterOperator machine-config becomes ' +
  'Degraded, and an upgrade cannot finish. Resume it as soon as you can.';

const WAYS_ON =
  'Poolwarden never rolls back. Meanwhile new machines boot the change, and new pods prefer the updated nodes. ' +
  'To go back, revert the change, wait until the pool has its old target, and resume the pool. ' +
  'To go on in spite of this sign, only resume it';

export function describeStop(pool: Pool, stop: Stop): string {
  const { reason, since } = stop;
  const time = since && `, at least since ${utcTime(since)}`;
  return joinSentences(
    `Pool ${nameOf(pool)} is stopped${time ?? ''}: ${reason.replace(/\.$/, '')}.`,
    isControlPlane(pool) && STOPPING_THE_CONTROL_PLANE,
    `${isOwnStop(stop) ? WAYS_ON : 'No node starts until a person resumes the pool'}: ${resumeCommand(pool)}`,
  );
}

export function describeWindow(pool: Pool, { times: { open, opensAt, closesAt }, zone }: WindowState): string {
  const subject = `The maintenance window of pool ${nameOf(pool)}`;
  const at = (stamp: string): string => `${wallClock(stamp, zone).join(', ')} ${zone}`;
  if (open) return `${subject} is open${closesAt ? ` until ${at(closesAt)}` : ', with no end in sight'}.`;
  return `${subject} is closed${opensAt ? ` until ${at(opensAt)}` : ', and no opening is planned'}.`;
}

/** Such as "4 nodes reboot". A node that has started is not counted. */
export function describeWork({ change, waiting: { count } }: Facts): string {
  const cost = change ? costOf(change.forecast) : 'unknown';
  const verb = { reboot: 'reboot', drain: 'drain', 'no reboot': 'update', fails: 'fail', unknown: undefined }[cost];
  const who = count > 0 ? counted(count, 'node') : 'the nodes';
  return `${who} ${verb ? verb + (count === 1 ? 's' : '') : 'may reboot'}`;
}

/** Such as "In pool worker, 4 nodes reboot on Sat 9 Jan, from 22:00 Europe/Berlin." */
export function describeWait(decision: Decision, window: WindowState, openings: number | null = null): string {
  const { pool } = decision.facts;
  const takesLonger = (openings ?? 1) > 1 || (!!decision.turn && decision.turn.stage === 'waiting');
  const over = (openings ?? 1) > 1 ? ` over ${openings} windows,` : '';
  const start = takesLonger ? `${over || ','} starting` : '';
  return joinSentences(
    `In pool ${nameOf(pool)}, ${describeWork(decision.facts)}${start} ${describeOpening(decision, window)}${provisoOf(decision)}.`,
    window.isDelayedByFreeze && 'A freeze causes this wait.',
  );
}

function provisoOf(decision: Decision): string {
  const deedOfPerson = awaitedDeed(decision);
  if (deedOfPerson) return `, if someone has ${deedOfPerson} the pool by then`;
  const open = decision.turn?.waits.find(({ until }) => !until);
  return open ? `, if pool ${open.leader.name} has finished and soaked by then` : '';
}

const WAITS: [GateName, string][] = [
  ['stop', 'stopped'],
  ['pause', 'paused'],
  ['release', 'needs a person'],
  ['sriov', 'after SR-IOV'],
  ['image', 'after build'],
];

/** When the pool's next node starts, in a few words: "now", "Sat 9 Jan 22:00" or "after lab". Null if none waits. */
export function briefOfStart(decision: Decision): string | null {
  const { facts, window, turn } = decision;
  const { heldBy, startsAt } = gateSummaryOf(decision);
  if (facts.work === 'none') return heldBy.includes('stop') ? 'stopped' : null;
  const [, ofOthers] = WAITS.find(([name]) => heldBy.includes(name)) ?? [];
  if (ofOthers) return ofOthers;
  const [wait] = turn?.waits ?? [];
  if (wait) return `after ${wait.leader.name}`;
  const ofFreeze = window?.isDelayedByFreeze ? ' (freeze)' : '';
  if (startsAt) return wallClock(startsAt, window?.zone ?? 'UTC').join(' ') + ofFreeze;
  if (decision.gates.some((gate) => gate.name === 'canary' && holdsNextNode(gate))) return 'after canary';
  return heldBy.includes('window') ? 'when opened' : 'now';
}

function awaitedDeed(decision: Decision): 'resumed' | 'unpaused' | undefined {
  if (isClosed(decision, 'stop')) return 'resumed';
  return isClosed(decision, 'pause') ? 'unpaused' : undefined;
}

function describeOpening(decision: Decision, { zone, problem }: WindowState): string {
  const opensAt = usableOpeningOf(decision);
  if (opensAt) return `on ${wallClock(opensAt, zone).join(', from ')} ${zone}`;
  if (switchFault(decision.facts.pool, IGNORE)) return `only after the annotation ${IGNORE} is corrected`;
  return problem ? 'only after the window is corrected' : 'only once someone opens the maintenance window';
}

export function describePassing(decision: Decision): string {
  const deedOfPerson = awaitedDeed(decision);
  const ofWindow = decision.turn ? 'the window' : 'at once';
  const when = deedOfPerson ? `as soon as the pool is ${deedOfPerson}` : ofWindow;
  return `In pool ${nameOf(decision.facts.pool)}, the change passes ${when}, because no node drains or reboots for it.`;
}

export function describeUnreadable(problem: string): string {
  return `${problem} The window stays closed until that is corrected.`;
}

export function describeNewMinorRelease(pool: Pool): string {
  return (
    `The target of pool ${nameOf(pool)} moved to another minor release while Poolwarden kept the pool waiting. ` +
    'Someone may be in the middle of an EUS upgrade, so the window no longer opens by itself. ' +
    `When the nodes may update, open it: ${openCommand(pool)}`
  );
}

export const NEVER_PAUSED: Record<NeverPaused, string> = {
  'control-plane':
    'Poolwarden never pauses a pool of the control plane, because that makes the Machine Config Operator fail its ' +
    'sync. Leave the annotation off such a pool.',
  'no-managers':
    'The pool has no metadata.managedFields, and without them Poolwarden cannot tell its own pause from yours. ' +
    'To add them, apply the pool once with server-side apply.',
};
export const NO_GUARD =
  'The admission policy poolwarden-window-guard is not in force. It needs OpenShift 4.17, and comes with the overlays ' +
  'standalone and numa, but not with observe mode.';

export function describeNoWindow(facts: Pick<Facts, 'pool' | 'hasGuard'>, why: NoWindow): string {
  const name = nameOf(facts.pool);
  if (why === 'ignored') return `Pool ${name} has the annotation ${IGNORE}, which turns its maintenance window off.`;
  const result = isClosedForGood(facts)
    ? `, and none of its nodes can update until you remove ${namedSettings(facts.pool)}`
    : ', so its nodes can reboot at any time';
  return `Pool ${name} gets no maintenance window${result}. ${why === 'no-guard' ? NO_GUARD : NEVER_PAUSED[why]}`;
}

/** What else has to wait, because the change does. */
export function describeDelays({ pool, change }: Facts): string[] {
  const causes = change?.effects.map(({ cause }) => cause) ?? [];
  const to = change ? openShiftReleaseOf(change.pending.to) : '';
  const isUpgrade = change?.pending.journeys.some(({ start }) => openShiftReleaseOf(start) !== to);
  return [
    SRIOV_STATE in pool.metadata.annotations &&
      'The SR-IOV operator drains no node of this pool until the waiting change has rolled out.',
    isUpgrade &&
      to &&
      `The waiting change is the upgrade to ${quoted(to, 40)}. The cluster can report that upgrade as complete ` +
        `without these nodes, and a later upgrade may be refused until they follow.`,
    causes.includes(PULL_SECRET) &&
      'The nodes do not get the new pull secret until the waiting change rolls out. Keep the old one valid.',
    causes.some((path) => CA_FILE.test(path)) &&
      'The nodes do not get a new CA certificate until the waiting change rolls out.',
  ].flatMap((each) => each || []);
}

export const KEPT_FOR_SRIOV =
  "Poolwarden's pause stays while the SR-IOV operator drains the pool's nodes. " +
  'Do not unpause the pool until it has finished.';

const WHILE_PAUSED: Partial<Record<GateName, Record<'begin' | 'retarget', string>>> = {
  stop: { begin: 'Poolwarden pauses the pool, because it is stopped.', retarget: '' },
  window: {
    begin: 'Poolwarden pauses the pool until its window opens.',
    retarget: 'The pool stays paused until its window opens.',
  },
  image: {
    begin: 'Poolwarden pauses the pool until its new image is ready.',
    retarget: 'Poolwarden keeps the pool paused until the image for that target is ready.',
  },
};

/** The reason and the message of the decision's change to the pause. Undefined if it has none. */
export function describePauseChange(
  decision: Decision,
): { reason: 'PoolHeld' | 'HoldReleased' | 'HoldYielded'; message: string } | undefined {
  const { facts, gates, pause } = decision;
  const target = `MachineConfig ${facts.pool.spec.configuration.name}`;
  const why = (action: 'begin' | 'retarget'): string =>
    joinSentences(...gates.map((gate) => gate.pause === 'begin' && WHILE_PAUSED[gate.name]?.[action]));
  switch (pause?.action) {
    case 'begin':
      return { reason: 'PoolHeld', message: why('begin') };
    case 'retarget':
      return { reason: 'PoolHeld', message: `The pool has a new target, ${target}. ${why('retarget')}` };
    case 'end':
      return {
        reason: 'HoldReleased',
        message: joinSentences(whyPauseEnds(decision), 'Poolwarden had paused the pool, and now unpauses it.'),
      };
    case 'yield':
      return {
        reason: 'HoldYielded',
        message:
          'Someone else has unpaused or paused this pool since Poolwarden paused it. ' +
          `Poolwarden will not pause or unpause the pool while its target is ${target}.`,
      };
    case 'forget':
      return {
        reason: 'HoldYielded',
        message:
          `Poolwarden no longer controls this pool's pause. It removes its old annotation ${HOLD} ` +
          `and leaves the pool ${facts.pool.spec.paused ? 'paused' : 'unpaused'}.`,
      };
    default:
      return undefined;
  }
}

function whyPauseEnds({ facts: { pool, image }, keeper }: Decision): string | undefined {
  if (image.asksForPause)
    return image.state === 'ready' ? "The pool's image is ready." : 'The pool no longer needs a new image.';
  if (markerOf(pool)?.target === '') return 'The pool is no longer stopped.';
  if (!isSwitchedOn(pool, HOLD_OPT_IN) && (keeper !== 'rollout' || image.state === 'none')) return undefined;
  return `The pool no longer asks to wait for its image (annotation ${HOLD_OPT_IN}), or no longer qualifies for that wait.`;
}

/** Says why only a person can end the pause. The message ends with the command. */
export function describeStranded(
  { pool, release }: Pick<Facts, 'pool' | 'release'>,
  why: Stranded,
): { reason: 'HoldStranded' | 'ReleaseChanged'; message: string } {
  const target = pool.spec.configuration.name;
  if (why === 'new-release') {
    const named = (each: string | null | undefined): string => `OpenShift ${each || 'of an unknown release'}`;
    // The command sets `yielded`. If it only removed the marker, Poolwarden would pause the pool again.
    const yielded = JSON.stringify({ target, release, yielded: true });
    const message =
      `Poolwarden paused this pool at ${named(markerOf(pool)?.release)}, but the pool's target config now belongs to ` +
      `${named(release)}. Someone may rely on the pause during the upgrade, so Poolwarden leaves the pool paused. ` +
      `${keepPaused(pool)} ` +
      `To unpause the pool now: ${unpauseCommand(pool, { [HOLD]: yielded })}`;
    return { reason: 'ReleaseChanged', message };
  }
  const command = unpauseCommand(pool, { [HOLD]: null });
  const because = (cause: string): string =>
    `Poolwarden paused this pool and cannot unpause it, because ${cause}. To unpause the pool yourself: ${command}`;
  const message = {
    unproven:
      `This pool is paused and has Poolwarden's annotation ${HOLD}, but its metadata.managedFields do not show that ` +
      'Poolwarden paused it. Poolwarden therefore will not unpause it. This happens when a pool is restored from a ' +
      `backup. ${keepPaused(pool)} To unpause the pool now: ${command}`,
    'bad-marker': because(`the value of the annotation ${HOLD} cannot be read`),
    'no-target': because(
      `the pool's target, MachineConfig ${target}, does not exist. ` +
        'Without the target, Poolwarden cannot tell whether an upgrade has begun',
    ),
    'writes-off': because(
      "an annotation on the pool turns Poolwarden's writes off, or Poolwarden runs in observe mode",
    ),
    sriov: `${KEPT_FOR_SRIOV} Run cleanup again after that.`,
  }[why];
  return { reason: 'HoldStranded', message };
}

function keepPaused(pool: Pool): string {
  return `If it must stay paused, run \`poolwarden stop ${shellWord(nameOf(pool))}\`.`;
}

export function unpauseCommand(pool: Pool, annotations: Record<string, string | null>): string {
  const patch = JSON.stringify({ metadata: { annotations }, spec: { paused: false } });
  return `oc patch machineconfigpool ${shellWord(nameOf(pool))} --type merge -p ${shellWord(patch)}`;
}
