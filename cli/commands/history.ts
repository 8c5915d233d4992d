import type { Api } from '../../shared/cluster/api.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { hasReason, hasStatus, PoolwardenError } from '../../shared/errors.ts';
import { decodeHistory, HISTORIES, recordName } from '../../shared/ledger/records.ts';
import type { StoredEntry } from '../../shared/ledger/store.ts';
import { Nodes } from '../../shared/openshift/core.ts';
import { isObjectName } from '../../shared/openshift/meta.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import { legOf, type PoolHistory } from '../../shared/rollouts/history/format.ts';
import { actsAbout, type PoolRollout, rolloutsAbout } from '../../shared/rollouts/history/query.ts';
import { OWN_NAMESPACE } from '../../shared/settings.ts';
import { type CommonOptions, connect, settings } from '../connect.ts';
import { historyStore } from '../history/store.ts';
import { actsAsText, asText } from '../history/text.ts';
import { printJson, warn } from '../output/terminal.ts';
import { joinBlocks } from '../output/text.ts';
import { paragraph } from '../pools/text.ts';

/** `since` is in milliseconds before now. */
export async function history(name: string | undefined, options: CommonOptions & { since?: number }): Promise<number> {
  const api = connect(options);
  const entries = await historyStore(api).list();
  // A node may have been in any pool, but a pool's own history is all that there is to say about it.
  const own = entries.filter((entry) => name !== undefined && entry.name === recordName(HISTORIES, name));
  const readings = (own.length > 0 ? own : entries).map(readAsFarAsPossible);
  const problems = readings.flatMap(({ problem }) => problem ?? []);
  for (const problem of problems) warn(problem);
  const histories = readings.flatMap((each) => each.history ?? []);
  if (name !== undefined && rolloutsAbout(histories, name, undefined).length === 0) await requirePoolOrNode(api, name);

  const since = options.since ? new Date(api.now().getTime() - options.since) : undefined;
  const rollouts = rolloutsAbout(histories, name, since);
  const acts = actsAbout(histories, name, since);
  const none =
    `Namespace ${settings.get(OWN_NAMESPACE)} has no record of a rollout${name ? ` of ${name}` : ''}${options.since ? ' in that time' : ''}. ` +
    `That does not show that no node rebooted. Only rollouts are recorded, ` +
    `and only while the function pool-paused runs. To check that it does: poolwarden status`;
  if (options.output === 'json') {
    printJson({ rollouts: rollouts.map(publicPart), acts });
    if (entries.length === 0) warn(none);
  } else {
    const isOneNode = name !== undefined && !histories.some(({ pool }) => pool === name);
    const zone = Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC';
    const ofRollouts = rollouts.length > 0 ? asText(rollouts, isOneNode, zone) : paragraph(none);
    console.log(joinBlocks([actsAsText(acts, zone), [ofRollouts]]));
  }
  return problems.length > 0 ? 2 : 0;
}

function readAsFarAsPossible(stored: StoredEntry): { history?: PoolHistory; problem?: string } {
  try {
    const history = decodeHistory(stored);
    if (history && !history.unreadable?.length) return { history };
    const problem =
      `ConfigMap ${stored.location} is damaged, so some rollouts of one pool may be missing here. ` +
      'Poolwarden keeps what it cannot read, and at its next write moves that to the field "unreadable". ' +
      'Remove that field to end this warning.';
    return { history, problem };
  } catch (error) {
    if (hasReason(error, 'LedgerTooNew')) return { problem: error.message };
    throw error;
  }
}

/** Public: fields may be added, never changed or removed. */
function publicPart(rollout: PoolRollout): object {
  const { pool, from, to, release, forecast, sources, renderedAt, startedAt, finishedAt, outcome } = rollout;
  const nodes = rollout.nodes.map((node) => ({
    ...{ name: node.name, startedAt: node.startedAt, finishedAt: node.finishedAt, outcome: node.outcome },
    cost: legOf(rollout, node)?.cost ?? 'unknown',
  }));
  return {
    pool,
    from,
    to,
    release,
    forecast,
    sources,
    renderedAt,
    startedAt,
    finishedAt,
    outcome,
    soak: rollout.soak ?? null,
    nodes,
  };
}

/** A mistyped name must not read as "this node did not reboot". */
async function requirePoolOrNode(api: Api, name: string): Promise<void> {
  const reader = new LiveReader(api);
  try {
    if (isObjectName(name) && ((await reader.get(Pools, name)) || (await reader.get(Nodes, name)))) return;
  } catch (error) {
    if (hasStatus(error, 403)) return;
    throw error;
  }
  throw new PoolwardenError(
    'NoSuchPool',
    `There is no pool or node ${JSON.stringify(name)}, and the history names none.`,
  );
}
