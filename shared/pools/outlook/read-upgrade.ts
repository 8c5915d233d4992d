import type { Reader } from '../../cluster/reader.ts';
import { orUnknown, PoolwardenError } from '../../errors.ts';
import { ClusterVersions } from '../../openshift/cluster-version.ts';
import type { Health } from '../../rollouts/health.ts';
import type { Remark } from '../../rollouts/remark.ts';
import { upgradeRemarks } from '../../rollouts/upgrade.ts';

/** Nothing is said if the ClusterVersion cannot be read. `forbiddenReads` reports a refusal. */
export async function readUpgrade(reader: Reader, health: Health): Promise<Remark[]> {
  const versions = await orUnknown(() => reader.list(ClusterVersions, { ifUncollected: 'none' }));
  return versions instanceof PoolwardenError ? [] : versions.flatMap((version) => upgradeRemarks(health, version));
}
