import { AFTER, CANARY, IGNORE } from '../../annotations.ts';
import { HOUR_MS, MINUTE_MS } from '../../clock.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { OWN_STOP } from '../../rollouts/signs/sign.ts';
import { counted, joinSentences } from '../../text.ts';
import type { Facts } from '../facts.ts';
import type { NoWindow } from '../window/gate.ts';
import { namedSettings } from '../window/settings.ts';
import { NEVER_PAUSED, NO_GUARD, resumeCommand, utcTime } from '../words.ts';
import type { Turn, Wait } from './gate.ts';
import type { ShownSign, Soak } from './soak.ts';

// The sentences about canaries, and about pools that wait for others. The rule `canary` and the commands share them.

/** Such as "node gpu-0 has lost nvidia.com/gpu". */
function describeSign({ kind, node, subject, lasts }: ShownSign): string {
  return {
    'not-ready': `node ${node} is not Ready`,
    rebooted: `node ${node} has had an unplanned reboot`,
    removed: `node ${node} was removed before it had shown itself healthy`,
    // Every reboot takes the devices away for some minutes.
    device: `node ${node} ${lasts ? 'has lost' : 'offers no'} ${subject}`,
    loop: `a pod of ${subject} keeps crashing on node ${node}`,
    'cannot-start': `a pod of ${subject} cannot start on node ${node}`,
    unready: `the pod of ${subject} is not ready on node ${node}`,
    alert: `the critical alert ${subject} is firing`,
  }[kind];
}

export function describeSigns([first, ...others]: ShownSign[]): string {
  const more = others.length > 0 ? ` (and ${counted(others.length, 'more sign')})` : '';
  return first ? describeSign(first) + more : '';
}

/** The value of the annotation `stopped`, for signs that have lasted. */
export function reasonOfOwnStop(pool: string, signs: ShownSign[]): string {
  return joinSentences(
    `${OWN_STOP} ${describeSigns(signs)}, after the change reached pool ${pool}.`,
    signs.some(({ kind }) => kind === 'not-ready') &&
      'A revert does not reach a node that is not Ready, so repair or replace that node.',
  );
}

export function skipCommand(pool: Pool): string {
  return `${resumeCommand(pool)} --skip-soak`;
}

export function describeNoCanary(pool: Pool, why: NoWindow): string {
  const settings = namedSettings(pool, [CANARY, AFTER]);
  if (why === 'ignored') return `Pool ${nameOf(pool)} has the annotation ${IGNORE}, which turns off ${settings}.`;
  const result = why === 'no-managers' ? 'the guard admits none of its nodes' : 'a change can reach all of its nodes';
  const cause =
    why === 'no-guard' ? `${NO_GUARD} A guard from before release 0.4 knows no canaries.` : NEVER_PAUSED[why];
  return `Poolwarden cannot obey ${settings} of pool ${nameOf(pool)}, so ${result}. ${cause}`;
}

export function describeStagingProblem(problem: string): string {
  return `${problem} No node of the pool starts until that is corrected.`;
}

export function describeWaitForLeader(pool: Pool, { leader, why, until, signs = [] }: Wait): string {
  const state = {
    young: 'It may be about to get the same change, so Poolwarden waits until the new target is two minutes old.',
    stopped: 'That pool is stopped.',
    pending: 'That pool has not finished its rollout.',
    unseen: "Poolwarden has no recent reading of that pool's health.",
    sign: `There, ${describeSigns(signs)}.`,
    soaking: `That pool must stay healthy ${until ? `until ${utcTime(until)}` : `for ${spell(leader.soakMs)}`}.`,
  }[why];
  return `Pool ${nameOf(pool)} waits for pool ${leader.name}. ${state}`;
}

/** Such as "gpu-0 has the change, and has been healthy for 12 of 30 minutes, with 14 pods. Then 5 nodes follow." */
export function describeStage({ pool, waiting }: Facts, turn: Turn, now: Date): string {
  const { soak, staging, stage, signs } = turn;
  const others = stage === 'waiting' ? waiting.count - 1 : waiting.count;
  const rest = others > 0 && `Then ${counted(others, 'node')} ${others === 1 ? 'follows' : 'follow'}.`;
  const soakTime = staging.soakMs ? `for ${spell(staging.soakMs)}` : 'after its update';
  const doubt = describeDoubt(turn);
  if (stage === 'waiting') {
    const who = soak.node ? `Node ${soak.node}` : 'One node';
    return joinSentences(`${who} goes first in pool ${nameOf(pool)}, and must be healthy ${soakTime}.`, rest, doubt);
  }
  if (stage === 'updating')
    return joinSentences(
      `Node ${soak.node} is taking the change first, and must then be healthy ${soakTime}.`,
      rest,
      doubt,
    );
  if (stage === 'rolling') return joinSentences(describeRolling(pool, turn), doubt);
  const isHealthy = soak.healthySince && signs.length === 0 && turn.isSeen;
  const health = isHealthy ? describeHealth(turn, now) : `and must be healthy ${soakTime}`;
  return joinSentences(`Node ${soak.node} has the change, ${health}.`, rest, doubt, describeWeakProof(soak));
}

function describeHealth({ soak: { healthySince, pods }, staging: { soakMs = 0 } }: Turn, now: Date): string {
  const minutes = Math.floor(Math.min(now.getTime() - Date.parse(healthySince ?? ''), soakMs) / MINUTE_MS);
  const time = `${Math.max(minutes, 0)} of ${counted(Math.ceil(soakMs / MINUTE_MS), 'minute')}`;
  return `and has been healthy for ${time}${pods ? `, with ${counted(pods.all, 'pod')}` : ''}`;
}

function describeRolling(pool: Pool, { soak, staging }: Turn): string {
  const watch = `The nodes of pool ${nameOf(pool)} go on as long as those with the change stay healthy.`;
  if (soak.isProven) return `Every node of pool ${nameOf(pool)} has run this target before, so it needs no canary.`;
  if (soak.soakedAt) return joinSentences(`Node ${soak.node} has soaked.`, watch, describeWeakProof(soak));
  return joinSentences(staging.soakMs !== undefined && 'The soak is skipped for this target.', watch);
}

const PASSING_SIGN =
  'Such signs are normal for some minutes after a reboot. If this one lasts, Poolwarden stops the pool.';
const SHARED_SIGN =
  'Nodes without the change are down too, so the cause may lie elsewhere. To go on anyway, stop the pool and resume it.';

function describeDoubt({ soak, signs, isSeen, stage }: Turn): string | undefined {
  if (signs.length > 0)
    return `No more nodes start while ${describeSigns(signs)}. ${signs[0]?.isShared ? SHARED_SIGN : PASSING_SIGN}`;
  if (soak.unreadable) return `No node starts until Poolwarden can read the nodes' health. ${soak.unreadable}`;
  if (isSeen || stage === 'waiting' || (stage === 'rolling' && !soak.seenAt)) return undefined;
  return "Poolwarden has no recent reading of the nodes' health, and no more nodes start without one.";
}

function describeWeakProof({ pods, baseline, node }: Soak): string {
  return joinSentences(
    pods?.workloads === 0 && `Node ${node} runs no workload apart from DaemonSets, so its soak proves little.`,
    baseline?.isLate &&
      'Poolwarden has no baseline from before the update, so it began the soak again and cannot see a lost device.',
  );
}

/** A few words for a table. */
export function briefOfStage({ soak, stage, signs, soakEndsAt }: Turn): string | undefined {
  if (signs.length > 0) return describeSigns(signs);
  if (soak.unreadable) return "the nodes' health is unknown";
  if (stage === 'soaking') return `${soak.node} soaks${soakEndsAt ? ` until ${utcTime(soakEndsAt)}` : ''}`;
  return stage === 'rolling' ? undefined : `${soak.node ?? 'one node'} goes first`;
}

function spell(ms: number): string {
  if (ms % HOUR_MS === 0) return counted(ms / HOUR_MS, 'hour');
  return ms % MINUTE_MS === 0 ? counted(ms / MINUTE_MS, 'minute') : counted(ms / 1000, 'second');
}

/** What the canary or another pool has to do with the next node. Empty if nothing. */
export function describeTurn(facts: Facts, turn: Turn | undefined, now: Date): string {
  if (!turn || facts.work === 'none') return '';
  if (turn.staging.problem) return describeStagingProblem(turn.staging.problem);
  const [wait] = turn.waits;
  const hasOwnStage = !wait || turn.staging.soakMs !== undefined;
  return joinSentences(wait && describeWaitForLeader(facts.pool, wait), hasOwnStage && describeStage(facts, turn, now));
}
