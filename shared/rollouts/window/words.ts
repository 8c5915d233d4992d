import { Temporal } from 'temporal-polyfill';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { openShiftReleaseOf } from '../../openshift/release-table.ts';
import { counted, quoted, shellWord } from '../../text.ts';
import { costOf } from '../cost.ts';
import { isPausedByUs } from '../pause/ownership.ts';
import { SRIOV_STATE } from '../pause/sriov.ts';
import { type Change, nodesToStart } from './passage.ts';
import type { WindowState } from './state.ts';

// Sentences about a window. The rule `window` and the commands share them.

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

export function openCommand(pool: Pool): string {
  return `poolwarden window open ${shellWord(nameOf(pool))} --for 2h`;
}

export function describeWindow(pool: Pool, { times: { open, opensAt, closesAt }, zone }: WindowState): string {
  const subject = `The maintenance window of pool ${nameOf(pool)}`;
  const at = (stamp: string): string => `${wallClock(stamp, zone).join(', ')} ${zone}`;
  if (open) return `${subject} is open${closesAt ? ` until ${at(closesAt)}` : ', with no end in sight'}.`;
  return `${subject} is closed${opensAt ? ` until ${at(opensAt)}` : ', and no opening is planned'}.`;
}

/** Such as "In pool worker, 4 nodes reboot on Sat 9 Jan, from 22:00 Europe/Berlin." Without `change`, the cost is unknown. */
export function describeWait(pool: Pool, { times, zone, problem }: WindowState, change: Change | undefined): string {
  const count = change ? nodesToStart(change) : 0;
  const cost = change ? costOf(change.forecast) : 'unknown';
  const verb = { reboot: 'reboot', drain: 'drain', 'no reboot': 'update', fails: 'fail', unknown: undefined }[cost];
  const work = `${count > 0 ? counted(count, 'node') : 'the nodes'} ${verb ? verb + (count === 1 ? 's' : '') : 'may reboot'}`;
  const [day, time] = times.opensAt ? wallClock(times.opensAt, zone) : [];
  const withoutDate = problem ? 'only after the window is corrected' : 'only once someone opens the maintenance window';
  const when = day ? `on ${day}, from ${time} ${zone}` : withoutDate;
  const isTheirs = pool.spec.paused && !isPausedByUs(pool);
  return `In pool ${nameOf(pool)}, ${work} ${when}${isTheirs ? ', if someone has unpaused the pool by then' : ''}.`;
}

export function describePassing(pool: Pool): string {
  const when = pool.spec.paused && !isPausedByUs(pool) ? 'as soon as the pool is unpaused' : 'at once';
  return `In pool ${nameOf(pool)}, the change passes ${when}, because no node drains or reboots for it.`;
}

export function describeNewMinorRelease(pool: Pool): string {
  return `The target of pool ${nameOf(pool)} moved to another minor release while Poolwarden kept the pool waiting. Someone may be in the middle of an EUS upgrade, so the window no longer opens by itself. When the nodes may update, open it: ${openCommand(pool)}`;
}

/** What else has to wait, because the change does. */
export function describeDelays(pool: Pool, change: Change | undefined): string[] {
  const causes = change?.effects.map(({ cause }) => cause) ?? [];
  const to = change ? openShiftReleaseOf(change.pending.to) : '';
  const isUpgrade = change?.pending.journeys.some(({ start }) => openShiftReleaseOf(start) !== to);
  return [
    SRIOV_STATE in pool.metadata.annotations &&
      'The SR-IOV operator drains no node of this pool until the waiting change has rolled out.',
    isUpgrade &&
      to &&
      `The waiting change is the upgrade to ${quoted(to, 40)}. The cluster can report that upgrade as complete without these nodes, and a later upgrade may be refused until they follow.`,
    causes.includes(PULL_SECRET) &&
      'The nodes do not get the new pull secret until the waiting change rolls out. Keep the old one valid.',
    causes.some((path) => CA_FILE.test(path)) &&
      'The nodes do not get a new CA certificate until the waiting change rolls out.',
  ].flatMap((each) => each || []);
}
