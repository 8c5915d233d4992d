import { PoolwardenError } from '../../errors.ts';
import { formatDuration, parseDuration } from '../../openshift/durations.ts';
import type { GroupConfig } from '../../openshift/numa.ts';

/** The spec over the release's defaults. What a later release adds to a config is kept as the operator wrote it. */
export function mergedConfig(spec: GroupConfig, existing: GroupConfig, isOld: boolean, pool: string): GroupConfig {
  const period = parseDuration(spec.infoRefreshPeriod || '10s');
  if (period === undefined) {
    throw new PoolwardenError(
      'BadData',
      `infoRefreshPeriod of the node group of ${pool} is no duration. Write it as 10s or 1m30s.`,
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

// Go leaves these out when it writes the status.
function withoutEmptyText(toleration: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(toleration).filter(([, value]) => value !== '' && value !== null));
}
