import * as z from 'zod';

// Files store this format. A change that an older release would misread needs a new version and a migration.

/** It is no `List`, so a release that does not know snapshots finds no object in one, and gives no wrong answer. */
export const SNAPSHOT = { apiVersion: 'poolwarden.dev/v1', kind: 'Snapshot' };
export const SNAPSHOT_VERSION = 2;

const type = z.object({ apiVersion: z.string(), kind: z.string() });

/** The highest `N` of scrypt, which takes 16 MiB. */
export const HIGHEST_COST = 16_384;
const cost = z
  .int()
  .min(2)
  .max(HIGHEST_COST)
  .refine((given) => Number.isInteger(Math.log2(given)), 'must be a power of two');
/** `credentialCost` is for the credentials in kernel arguments, and `cost` for all other texts. */
const scrypt = z.object({ salt: z.string().min(1), cost, credentialCost: cost });
export type Scrypt = z.output<typeof scrypt>;

const common = z.object({
  takenAt: z.iso.datetime({ offset: true }),
  /** With `files`, the objects may be much older than `takenAt`. */
  takenFrom: z.enum(['cluster', 'files']),
  /** The kinds of which it has every object that matters. */
  complete: z.array(type),
});

/** All of a snapshot but its `items`. Version 1 has plain SHA-256, exact lengths, and whole kernel arguments. */
export const snapshotHeader = z.discriminatedUnion('version', [
  common.extend({ version: z.literal(1) }),
  common.extend({ version: z.literal(SNAPSHOT_VERSION), scrypt }),
]);
export type SnapshotHeader = z.output<typeof snapshotHeader>;

/** Public, as `snapshot` in `what-if -o json`. */
export type SnapshotStamp = Pick<SnapshotHeader, 'takenAt' | 'takenFrom'>;

/** Takes the place of `last-applied-configuration`, which holds a second copy of an object's contents. */
export const APPLIED_IN_SNAPSHOT = 'snapshot.poolwarden.dev/applied';
export const LEFT_OUT = 'left out of the snapshot';
export const PASSING_LEFT_OUT = `a passing fault, ${LEFT_OUT}`;

/**
 * Stands for the text of a file or a unit. `upTo` is the length of that text in JSON, rounded up to `SIZE_STEP`.
 * Version 1 has the exact `size`.
 */
export const TOKEN = /id=(\w+);((size|upTo)=(\d+))/;
export const SIZE_STEP = 256;
