import type { Deadline } from '../../engine/verdict.ts';

/** These stall a pool. Each is also a `blocked` reason of the rule `pool-health`. */
type BlockerReason =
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

/** Something that blocks a pool, or that a person should know before the pool rolls out a change. */
export interface Obstacle<Reason extends string = string> {
  reason: Reason;
  /** The object to look at. */
  kind: string;
  name: string;
  namespace?: string;
  /** Whole sentences. It ends with the next command, if there is one. */
  message: string;
  /** A few words for a table. A note about data that could not be read has none, because it blocks nothing. */
  brief?: string;
}

export interface Blocker extends Obstacle<BlockerReason> {
  /** Set if the problem often ends by itself. Then nobody is paged for the first 15 minutes. */
  wait?: Omit<Deadline, 'overdue'>;
}

export interface Obstacles {
  blockers: Blocker[];
  warnings: Obstacle[];
}
