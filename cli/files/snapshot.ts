import type { FileReader } from '../../shared/cluster/file-reader.ts';
import { firstIssue, PoolwardenError } from '../../shared/errors.ts';
import { groupOf } from '../../shared/openshift/meta.ts';
import { SNAPSHOT, SNAPSHOT_VERSION, type SnapshotStamp, snapshotHeader } from '../../shared/openshift/snapshot.ts';
import { age } from '../output/text.ts';

export function isSnapshot({ apiVersion, kind }: { apiVersion?: string; kind?: string | null }): boolean {
  return kind === SNAPSHOT.kind && groupOf(apiVersion ?? '') === groupOf(SNAPSHOT.apiVersion);
}

/** Hashed contents cannot be compared with plain ones. */
export function notAlone(origin: string): PoolwardenError {
  return new PoolwardenError(
    'BadUsage',
    `${origin} cannot be read, because a snapshot must be the only input of -f. ` +
      `Give each snapshot to a command of its own, and give manifests to what-if as its proposal.`,
  );
}

/** `addItems` adds the snapshot's objects to the reader, and returns their types. */
export function addSnapshot(
  reader: FileReader,
  document: Record<string, unknown>,
  origin: string,
  addItems: (items: unknown) => Iterable<{ apiVersion: string; kind: string }>,
): void {
  if (!reader.isEmpty) throw notAlone(origin);
  if (Number(document.version) > SNAPSHOT_VERSION)
    throw new PoolwardenError(
      'BadData',
      `${origin} is a snapshot of a later release of Poolwarden. Upgrade Poolwarden.`,
    );
  const { data: header, error } = snapshotHeader.safeParse(document);
  if (error)
    throw new PoolwardenError(
      'BadData',
      `${origin} is a snapshot that is malformed at ${firstIssue(error)}. Take it again.`,
    );
  // An object does not show that the snapshot has all of its kind. Only the header does.
  for (const type of addItems(document.items)) reader.noteGap(type);
  for (const type of header.complete) reader.cover(type);
  reader.snapshot = header;
}

export function describeSnapshot({ takenAt, takenFrom }: SnapshotStamp): string {
  return takenFrom === 'cluster'
    ? `The snapshot of the cluster is ${age(takenAt)} old.`
    : `The snapshot is ${age(takenAt)} old, and was made from files that may be older.`;
}
