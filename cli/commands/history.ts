import type { Api } from '../../shared/cluster/api.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { hasStatus, PoolwardenError } from '../../shared/errors.ts';
import { listHistories } from '../../shared/ledger/history.ts';
import { Nodes } from '../../shared/openshift/core.ts';
import { isObjectName } from '../../shared/openshift/meta.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import { legOf } from '../../shared/rollouts/history/format.ts';
import { type PoolRollout, rolloutsAbout } from '../../shared/rollouts/history/query.ts';
import { OWN_NAMESPACE } from '../../shared/settings.ts';
import { type CommonOptions, connect, settings } from '../connect.ts';
import { historyStore } from '../history/store.ts';
import { asText } from '../history/text.ts';
import { printJson } from '../output/json.ts';
import { warn } from '../output/warn.ts';
import { paragraph } from '../pools/text.ts';

/** `since` is in milliseconds before now. */
export async function history(name: string | undefined, options: CommonOptions & { since?: number }): Promise<number> {
  const api = connect(options);
  const entries = await listHistories(historyStore(api));
  const damaged = entries.filter((entry) => !entry.history);
  for (const { stored } of damaged)
    warn(`ConfigMap ${stored?.location} is damaged, so the history of one pool is missing.`);
  const histories = entries.flatMap((entry) => entry.history ?? []);
  if (name !== undefined && rolloutsAbout(histories, name, undefined).length === 0) await requirePoolOrNode(api, name);

  const rollouts = rolloutsAbout(histories, name, options.since ? new Date(Date.now() - options.since) : undefined);
  const none = `Namespace ${settings.get(OWN_NAMESPACE)} has no record of a rollout${name ? ` of ${name}` : ''}${options.since ? ' in that time' : ''}. That does not show that no node rebooted. Only rollouts are recorded, and only while the function pool-paused runs. To check that it does: poolwarden status`;
  if (options.output === 'json') {
    printJson({ rollouts: rollouts.map(publicPart) });
    if (entries.length === 0) warn(none);
  } else {
    const isOneNode = name !== undefined && !histories.some(({ pool }) => pool === name);
    const zone = Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC';
    console.log(rollouts.length > 0 ? asText(rollouts, isOneNode, zone) : paragraph(none));
  }
  return damaged.length > 0 ? 2 : 0;
}

/** Public: fields may be added, never changed or removed. */
function publicPart(rollout: PoolRollout): object {
  const { pool, from, to, release, forecast, sources, renderedAt, startedAt, finishedAt, outcome } = rollout;
  const nodes = rollout.nodes.map((node) => ({
    ...{ name: node.name, startedAt: node.startedAt, finishedAt: node.finishedAt, outcome: node.outcome },
    cost: legOf(rollout, node)?.cost ?? 'unknown',
  }));
  return { pool, from, to, release, forecast, sources, renderedAt, startedAt, finishedAt, outcome, nodes };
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
