import { PoolwardenError } from '../../errors.ts';
import { formatDuration, parseDuration } from '../../openshift/durations.ts';
import type { GroupConfig } from '../../openshift/numa.ts';

/**
 * The config that the status should show for a node group: the values of the spec, and the operator's defaults for the
 * rest. Fields that Poolwarden does not know, from a later release of the operator, are kept as they are.
 */
export function mergedConfig(spec: GroupConfig, existing: GroupConfig, isOld: boolean, pool: string): GroupConfig {
  const period = parseDuration(spec.infoRefreshPeriod || '10s');
  if (period === undefined) {
    throw new PoolwardenError(
      'BadData',
      `In the NUMAResourcesOperator, infoRefreshPeriod of the node group for pool ${pool} is not a valid duration. Write a value such as 10s or 1m30s.`,
    );
  }
  const { tolerations: _, ...kept } = existing;
  return {
    ...kept,
    podsFingerprinting: spec.podsFingerprinting || (isOld ? 'Enabled' : 'EnabledExclusiveResources'),
    infoRefreshMode: spec.infoRefreshMode || 'Periodic',
    infoRefreshPeriod: formatDuration(period),
    ...(!isOld && { infoRefreshPause: spec.infoRefreshPause || 'Disabled' }),
    ...(spec.tolerations?.length && { tolerations: spec.tolerations.map(withoutEmptyText) }),
  };
}

// The operator leaves empty fields out when it writes the status.
function withoutEmptyText(toleration: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(toleration).filter(([, value]) => value !== '' && value !== null));
}
