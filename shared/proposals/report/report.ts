import type { ObjectSource } from '../../cluster/object-source.ts';
import { Reader } from '../../cluster/reader.ts';
import { distinct } from '../../data.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { SnapshotStamp } from '../../openshift/snapshot.ts';
import { type FailOn, forecastMeets } from '../../pools/outlook/judge.ts';
import type { OutlookOptions } from '../../pools/outlook/outlook.ts';
import { readOutlook } from '../../pools/outlook/read-outlook.ts';
import { forbiddenReads } from '../../pools/read-pools.ts';
import { isBlocker, mentions, type Remark, remark } from '../../rollouts/remark.ts';
import { judge } from '../judge.ts';
import { knownKindOf } from '../known-kinds.ts';
import { idOf, isSameValue, type Manifest, titleOf } from '../manifest.ts';
import { relabelledClusters, withPoliciesOpened } from '../policies/open.ts';
import type { Proposal } from '../present.ts';
import { againstSnapshot, judgeAgainstBoth } from '../snapshot/against.ts';
import { forecastsOf, type PoolImpact, readPoolImpact } from './pool-impact.ts';
import { readPresent } from './read-present.ts';

/** What `poolwarden what-if` prints. Public, as `-o json`: fields may be added, never changed or removed. */
export interface WhatIfReport {
  pools: PoolImpact[];
  /** Whether the cluster would refuse a part of the proposal, or fail on it. */
  fails: boolean;
  /** These are about the proposal as a whole, and belong to no single pool. */
  remarks: Remark[];
  /** How many objects of each kind were not checked. */
  notChecked: { kind: string; count: number }[];
  removalsChecked: boolean;
  /** Null unless the cluster was read from a snapshot. */
  snapshot: SnapshotStamp | null;
}

export async function readReport(
  given: Proposal,
  source: ObjectSource,
  options: OutlookOptions,
): Promise<WhatIfReport> {
  const reader = new Reader(source, { isCommand: true, listsWhole: true });
  const opened = withPoliciesOpened(given);
  const read = await readPresent(source, reader, opened);
  const { snapshot } = source;
  const { proposal, present } = snapshot
    ? againstSnapshot(opened, read, snapshot)
    : { proposal: opened, present: read };
  const { pools, consequences, unchecked } = (snapshot ? judgeAgainstBoth : judge)(proposal, present);
  const impacts = await Promise.all(
    pools.map(async (outcome) => {
      const today = present.pools.find(({ pool }) => nameOf(pool) === nameOf(outcome.pool));
      return readPoolImpact(
        reader,
        outcome,
        today && (await readOutlook(reader, today.pool, { context: options.context })),
        options,
      );
    }),
  );
  return {
    pools: impacts,
    fails: consequences.some(isBlocker) || impacts.some(({ fails }) => fails),
    remarks: [
      ...consequences,
      ...proposal.remarks,
      ...relabelledClusters(given),
      ...describeConflicts(proposal.objects).map((message) =>
        remark('warning', { kind: '', name: '' }, 'InputSkipped', message),
      ),
      ...forbiddenReads(source),
    ],
    notChecked: distinct(unchecked.map(({ kind }) => kind))
      .sort()
      .map((kind) => ({ kind, count: unchecked.filter((edit) => edit.kind === kind).length })),
    removalsChecked: !!given.base || given.deletions.length > 0,
    snapshot: snapshot ? { takenAt: snapshot.takenAt, takenFrom: snapshot.takenFrom } : null,
  };
}

/** The cost of a skipped file or object is unknown. */
export function proposalMeets(failOn: FailOn | 'unscheduled', { pools, remarks }: WhatIfReport): boolean {
  if (mentions(remarks, 'InputSkipped', 'UnknownCost')) return true;
  if (failOn !== 'unscheduled') return pools.flatMap(forecastsOf).some((each) => forecastMeets(failOn, each));
  // A proposal that lets a waiting change go takes it out of its schedule.
  const unscheduled = pools.filter(({ scheduled, startsPending }) => !scheduled || startsPending);
  return unscheduled.flatMap(forecastsOf).some((each) => forecastMeets('drain', each));
}

/** A sentence for each object that is skipped, because the proposal has another copy of it that differs. */
function describeConflicts(objects: Manifest[]): string[] {
  const last = new Map(objects.map((object) => [idOf(object), object]));
  const essence = (object: Manifest | undefined): unknown => [object?.content, object?.metadata.labels];
  return objects.flatMap((object) => {
    const winner = last.get(idOf(object));
    if (winner === object || !knownKindOf(object) || isSameValue(essence(winner), essence(object))) return [];
    return describeSkippedCopy(object, winner);
  });
}

function describeSkippedCopy(object: Manifest, winner: Manifest | undefined): string {
  return (
    `${titleOf(object)} in ${object.origin} was skipped, ` +
    `because ${winner?.origin} has a different copy of it that was read later. Keep only one copy.`
  );
}
