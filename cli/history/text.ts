import { MINUTE_MS, stampOf } from '../../shared/clock.ts';
import { wallClock } from '../../shared/gates/words.ts';
import { KUBELET_CONF } from '../../shared/openshift/machine-configs.ts';
import type { Cost } from '../../shared/rollouts/forecast.ts';
import { describeAct } from '../../shared/rollouts/history/acts.ts';
import { durationMsOf, type Leg, legOf, type NodeUpdate } from '../../shared/rollouts/history/format.ts';
import type { PoolAct, PoolRollout } from '../../shared/rollouts/history/query.ts';
import { counted, listed, named } from '../../shared/text.ts';
import { colours } from '../output/terminal.ts';
import { atMost, duration, joinBlocks } from '../output/text.ts';
import { labelled, paragraph } from '../pools/text.ts';

const MOST_NODES = 20;
const DEEDS: Record<Cost, string> = {
  reboot: 'rebooted',
  drain: 'drained without a reboot',
  'no reboot': 'updated without a reboot',
  unknown: 'updated, perhaps with a reboot,',
  fails: 'updated, perhaps with a reboot,',
};

/** For a node, one sentence for each of its updates. Otherwise each rollout, with its nodes below it. */
export function asText(rollouts: PoolRollout[], isOneNode: boolean, zone: string): string {
  const blocks = rollouts.map((rollout) => {
    const sentences = rollout.nodes.map((node) => describeUpdate(rollout, node, zone, isOneNode));
    if (isOneNode) return sentences.map(paragraph);
    const lines = [...describeSoak(rollout, zone), ...atMost(MOST_NODES, sentences)].map((sentence) =>
      labelled('', sentence, 2),
    );
    return [colours.bold(paragraph(describeRollout(rollout, zone))), ...lines];
  });
  const note = `Times are in ${zone}. Only the rollouts that Poolwarden saw are recorded, so a node may also have rebooted at other times.`;
  return joinBlocks([...blocks, [paragraph(note)]]);
}

export function actsAsText(acts: PoolAct[], zone: string): string[] {
  return acts.map((act) => {
    const until =
      act.until && Date.parse(act.until) ? wallClock(stampOf(Date.parse(act.until)), zone).join(' at ') : act.until;
    return paragraph(describeAct(act.pool, { ...act, until }, ` ${when(act.at, zone)}`));
  });
}

function when(time: string, zone: string): string {
  return `on ${wallClock(time, zone).join(' at ')}`;
}

function describeSoak({ soak }: PoolRollout, zone: string): string[] {
  if (!soak) return [];
  const start = soak.startedAt ? `Its soak began ${when(soak.startedAt, zone)}` : 'Its soak had not begun';
  const end = soak.endedAt ? `, and ended ${when(soak.endedAt, zone)}` : soak.startedAt && ', and was not seen to end';
  return [`${soak.node} was the canary. ${start}${end ?? ''}.`];
}

function describeRollout(rollout: PoolRollout, zone: string): string {
  const { pool, to, outcome, nodes, finishedAt, firstSeenAt, legs, from } = rollout;
  const done = counted(nodes.filter((node) => node.outcome === 'finished').length, 'node');
  const cutShort = rollout.isPoolDeleted
    ? 'The rollout did not finish, and the pool has been deleted'
    : 'The target was replaced or withdrawn';
  const state = {
    waiting: 'No node has started yet.',
    updating: `The rollout is under way, with ${done} finished.`,
    finished: `The rollout finished ${finishedAt ? when(finishedAt, zone) : 'at a time that Poolwarden did not see'}.`,
    superseded:
      nodes.length > 0 || rollout.isPoolDeleted
        ? `${cutShort}, with ${done} finished.`
        : 'No node was seen to start this update, and none waits for it any more.',
  }[outcome];
  const seen = rollout.renderedAt
    ? when(rollout.renderedAt, zone)
    : `at some time before ${wallClock(firstSeenAt, zone).join(' at ')}`;
  if (rollout.isCatchUp)
    return (
      `Pool ${pool} kept its target ${to}, but ${when(firstSeenAt, zone)} some nodes had another config or image, ` +
      `as after joining the pool. ${state}`
    );
  return `Pool ${pool} was sent to ${to} ${seen}${why(rollout, legs[from], true)}. ${state}`;
}

/** Such as "cnf-2 rebooted on Sat 9 Jan at 22:41, and was back after 14 minutes, because kernelArguments changed." */
export function describeUpdate(rollout: PoolRollout, node: NodeUpdate, zone: string, withCause = true): string {
  const leg = legOf(rollout, node);
  const end = {
    finished: '',
    updating: ' It has not been seen to finish yet.',
    unknown: ' It was not seen to finish.',
  }[node.outcome];
  const cause = withCause ? why(rollout, leg, !node.from) : '';
  return `${node.name} ${whatHappened(rollout, node, leg?.cost ?? 'unknown', zone)}${cause}.${end}`;
}

function whatHappened({ lastSeenAt }: PoolRollout, node: NodeUpdate, cost: Cost, zone: string): string {
  const { startedAt, finishedAt, outcome } = node;
  const unseen = `at some time before ${wallClock(lastSeenAt, zone).join(' at ')}`;
  const began = startedAt ? when(startedAt, zone) : unseen;
  if (outcome !== 'finished') return `began to update ${began}`;
  const back = cost === 'reboot' ? 'was back' : 'was done';
  const ms = durationMsOf(node);
  if (ms !== undefined)
    return `${DEEDS[cost]} ${began}, and ${back} after ${ms < MINUTE_MS ? 'less than a minute' : duration(Math.round(ms / MINUTE_MS))}`;
  if (finishedAt) return `${DEEDS[cost]} at a time that Poolwarden did not see, and ${back} ${when(finishedAt, zone)}`;
  return `${DEEDS[cost]} ${began}${startedAt ? `, and ${back} at a time that Poolwarden did not see` : ''}`;
}

function why(
  { release, sources: { added, removed } }: PoolRollout,
  leg: Leg | undefined,
  hasPoolsStart: boolean,
): string {
  const moved = (names: string[], verb: string): string[] =>
    names.length > 0 ? [`${named('MachineConfig', names, 3)} ${names.length > 1 ? 'were' : 'was'} ${verb}`] : [];
  const isUpgrade = release.from && release.to && release.from !== release.to;
  // The lists of sources are about the pool's own start. They say nothing of a node that started from another config.
  const ofSources = hasPoolsStart ? [...moved(added, 'added'), ...moved(removed, 'removed')] : [];
  const details = [...(isUpgrade ? [`the release went from ${release.from} to ${release.to}`] : []), ...ofSources].join(
    '; ',
  );
  const causes = (leg?.because ?? []).map((cause) => (cause === KUBELET_CONF ? 'kubelet.conf' : cause));
  const changed = causes.length > 5 ? `${causes.slice(0, 5).join(', ')} and more` : listed(causes);
  return `${changed ? `, because ${changed} changed` : ''}${details ? ` (${details})` : ''}`;
}
