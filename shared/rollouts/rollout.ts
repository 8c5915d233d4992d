import type { PoolwardenError } from '../errors.ts';
import type { Pool } from '../openshift/pools.ts';
import type { ExplainedForecast } from './forecast.ts';
import type { ImageState } from './image.ts';
import type { Pending } from './pending.ts';

/** The state of a pool's rollout. If none of the three optional fields is set, nothing is pending. */
export interface Rollout {
  pool: Pool;
  /** Only a layered pool has one. */
  image: ImageState | undefined;
  change?: { pending: Pending } & ExplainedForecast;
  /** A change is pending, but this rendered config, which is needed to compare, does not exist. */
  missingConfig?: string;
  /** No change was seen, but the files lack too much to show that there is none. */
  gap?: PoolwardenError;
}
