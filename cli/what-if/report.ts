import type { ObjectSource } from '../../shared/cluster/object-source.ts';
import { Reader } from '../../shared/cluster/reader.ts';
import { distinct } from '../../shared/data.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import type { Note } from '../../shared/rollouts/proposal/findings.ts';
import { judge } from '../../shared/rollouts/proposal/judge.ts';
import { PartlyReadable } from '../pools/partly-readable.ts';
import { readOutlook } from '../pools/read-outlook.ts';
import { type Entry, readEntry } from './entry.ts';
import { readPresent } from './read-present.ts';
import { kindsIn, type ReadProposal } from './read-proposal.ts';

/** What `poolwarden what-if` prints. Public, as `-o json`: fields may be added, never changed or removed. */
export interface WhatIfReport {
  pools: Entry[];
  /** Whether the cluster would refuse a part of the proposal, or fail on it. */
  fails: boolean;
  /** These blockers and warnings are about the proposal as a whole, and belong to no single pool. */
  blockers: Note[];
  warnings: Note[];
  /** How many objects of each kind were not checked. */
  notChecked: { kind: string; count: number }[];
  removalsChecked: boolean;
}

export async function readReport(
  proposal: ReadProposal,
  source: ObjectSource,
  context: string | null,
): Promise<WhatIfReport> {
  const reader = new Reader(source, { isCommand: true, listsWhole: true });
  const present = await readPresent(source, reader, kindsIn(proposal));
  const { pools, findings, unchecked } = judge(proposal, present);
  const entries = await Promise.all(
    pools.map(async (outcome) => {
      const today = present.pools.find(({ pool }) => nameOf(pool) === nameOf(outcome.pool));
      return readEntry(reader, outcome, today && (await readOutlook(reader, today.pool, { context })), context);
    }),
  );
  const blockers = findings.filter(({ blocks }) => blocks).map(({ note }) => note);
  return {
    pools: entries,
    fails: blockers.length > 0 || entries.some(({ fails }) => fails),
    blockers,
    warnings: [
      ...findings.filter(({ blocks }) => !blocks).map(({ note }) => note),
      ...proposal.skipped.map((message) => ({ reason: 'InputSkipped', kind: '', name: '', message })),
      ...(source instanceof PartlyReadable ? source.warnings() : []),
    ],
    notChecked: distinct(unchecked.map(({ kind }) => kind))
      .sort()
      .map((kind) => ({ kind, count: unchecked.filter((edit) => edit.kind === kind).length })),
    removalsChecked: !!proposal.base || proposal.deletions.length > 0,
  };
}
