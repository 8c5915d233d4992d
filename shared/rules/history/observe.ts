import * as z from 'zod';
import type { Reader } from '../../cluster/reader.ts';
import type { Scope, Subject } from '../../engine/rule.ts';
import { configOfSoak, storedSoakOf } from '../../gates/canary/soak.ts';
import { decodeHistory } from '../../ledger/records.ts';
import { MCO, mcoAnnotation, Nodes } from '../../openshift/core.ts';
import { type Kind, managersOfAnnotation, metadata, metadataWithManagers, nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { Pools } from '../../openshift/pools.ts';
import { readOutset } from '../../pools/read-outset.ts';
import type { PastRollout, PoolHistory } from '../../rollouts/history/format.ts';
import type { LastWrites, Outset } from '../../rollouts/history/record.ts';
import { nodesWithNews, type Sighting, sightingOf } from '../../rollouts/history/sighting.ts';

export interface Snapshot {
  subject: Subject;
  /** Undefined when planning from files. */
  known?: { history: PoolHistory | undefined };
  /** Undefined if the pool is gone. */
  seen?: { sighting: Sighting; lastWrites: LastWrites; outset: Outset | undefined; soak: PastRollout['soak'] };
}

export async function keys({ reader }: Scope): Promise<string[]> {
  return reader.isLive ? (await reader.list(Pools)).map(nameOf) : [];
}

export async function observe(name: string, { reader, record }: Scope): Promise<Snapshot | undefined> {
  const known = record && { history: decodeHistory(record.stored) };
  const pool = await reader.get(Pools, name);
  if (!pool)
    return known?.history && { subject: { resource: Pools, object: { metadata: metadata.parse({ name }) } }, known };
  const subject = { resource: Pools, object: pool };
  if (!known) return { subject };
  const sighting = sightingOf(pool, (await reader.nodesOf(pool)).nodes, known.history);
  const [lastWrites, outset] = await Promise.all([
    readLastWrites(reader, sighting),
    sighting.needsOutset ? readOutset(reader, sighting) : undefined,
  ]);
  return { subject, known, seen: { sighting, lastWrites, outset, soak: canaryOf(pool) } };
}

function canaryOf(pool: Pool): PastRollout['soak'] {
  const soak = storedSoakOf(pool);
  if (!soak?.node || configOfSoak(soak) !== pool.spec.configuration.name) return undefined;
  const isTimed = soak.stage === 'soaking' || (soak.stage === 'rolling' && soak.soakedAt);
  return isTimed ? { node: soak.node, startedAt: soak.healthySince, endedAt: soak.soakedAt ?? null } : undefined;
}

const withManagers = z.object({ metadata: metadataWithManagers });
const NodeManagers: Kind<z.output<typeof withManagers>> = { ...Nodes, schema: withManagers, view: 'managers' };
const MOST_READ_ONE_BY_ONE = 20;

/** A manager's time in `managedFields` is that of its last write, so what it wrote happened no later. */
async function readLastWrites(reader: Reader, sighting: Sighting): Promise<LastWrites> {
  const names = nodesWithNews(sighting);
  const nodes =
    names.length > MOST_READ_ONE_BY_ONE
      ? await reader.list(NodeManagers, { selector: sighting.pool.spec.nodeSelector ?? undefined })
      : await Promise.all(names.map((name) => reader.get(NodeManagers, name)));
  const entries = nodes
    .filter((node) => node !== undefined)
    .map((node) => {
      const lastWrite = (prefix: string): string =>
        ['Config', 'Image']
          .flatMap((what) => managersOfAnnotation(node, `${MCO}/${prefix}${what}`).map(({ time }) => time))
          .sort()
          .at(-1) ?? '';
      // A write that only removes a key leaves no time, so nothing shows when a node was sent out of image mode.
      const leavesImage = mcoAnnotation(node, 'currentImage') && !mcoAnnotation(node, 'desiredImage');
      return [
        nameOf(node),
        { sentAt: leavesImage ? '' : lastWrite('desired'), reachedAt: lastWrite('current') },
      ] as const;
    });
  return new Map(entries);
}
