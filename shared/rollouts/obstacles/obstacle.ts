import type { Deadline } from '../../engine/verdict.ts';

/** These stall a pool. Each is also a `blocked` reason of the rule `pool-health`. */
export type BlockerReason =
  | 'NodeDegraded'
  | 'NodeConfigMissing'
  | 'RenderDegraded'
  | 'BuildFailed'
  | 'BuildMissing'
  | 'PoolDegraded'
  | 'ConfigFailed'
  | 'ConfigUnobserved'
  | 'NoCapacity'
  | 'NodeNotReady'
  | 'NodeInTwoPools'
  | 'CertificateHeld';

/** Something that stands in a pool's way, or that a person should know before it rolls out. */
export interface Obstacle<Reason extends string = string> {
  reason: Reason;
  /** The object to look at. */
  kind: string;
  name: string;
  namespace?: string;
  /** Whole sentences. It ends with the next command, if there is one. */
  message: string;
  /** A few words for a table. A remark on what could not be read has none, as it is in nobody's way. */
  brief?: string;
}

export interface Blocker extends Obstacle<BlockerReason> {
  /** Set if it may well pass by itself, so that nobody is paged for the first 15 minutes. */
  wait?: Omit<Deadline, 'overdue'>;
}

export interface Obstacles {
  blockers: Blocker[];
  warnings: Obstacle[];
}
