import * as z from 'zod';

// Files store this format. A change that an older release would misread needs a new version and a migration.

/** It is no `List`, so a release that does not know snapshots finds no object in one, and gives no wrong answer. */
export const SNAPSHOT = { apiVersion: 'poolwarden.dev/v1', kind: 'Snapshot' };
export const SNAPSHOT_VERSION = 1;

const type = z.object({ apiVersion: z.string(), kind: z.string() });

/** All of a snapshot but its `items`. */
export const snapshotHeader = z.object({
  version: z.literal(SNAPSHOT_VERSION),
  takenAt: z.iso.datetime({ offset: true }),
  /** With `files`, the objects may be much older than `takenAt`. */
  takenFrom: z.enum(['cluster', 'files']),
  /** The kinds of which it has every object that matters. */
  complete: z.array(type),
});

/** Public, as `snapshot` in `what-if -o json`. */
export type SnapshotStamp = Pick<z.output<typeof snapshotHeader>, 'takenAt' | 'takenFrom'>;

/** Takes the place of `last-applied-configuration`, which holds a second copy of an object's contents. */
export const APPLIED_IN_SNAPSHOT = 'snapshot.poolwarden.dev/applied';
export const LEFT_OUT = 'left out of the snapshot';
export const PASSING_LEFT_OUT = `a passing fault, ${LEFT_OUT}`;

/** Stands for the text of a file or a unit. `size` is the length of that text in JSON. */
export const TOKEN = /id=(\w+);size=(\d+)/;
