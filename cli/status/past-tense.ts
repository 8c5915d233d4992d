/** What a write did, by its reason. A rule words its own message before the write, and the ledger keeps that wording. */
export const DEEDS: Record<string, string> = {
  PodDead: 'deleted the dead upgrade pod',
  PodMissing: 'nudged HyperShift to start an upgrade pod',
  ConfigMissing: "created the topology exporter's ConfigMap",
  ConfigDrifted: "corrected the topology exporter's ConfigMap",
  DeadOwnerRemoved: "took over the topology exporter's ConfigMap",
  StatusStale: "corrected the NUMA operator's status",
  PauseEnded: "removed its old condition from the NUMA operator's status",
  ConditionRetired: "removed its old condition from the NUMA operator's status",
  FrequencyStale: "corrected the kubelets' status update frequency",
  ProfileStepped: 'stepped to the next latency profile',
  StepRecordObsolete: 'removed the record of its last latency step',
  ForecastUpdated: "updated the pool's forecast",
  ForecastRemoved: "removed the pool's old forecast",
  PoolHeld: 'held the pool for its image',
  HoldReleased: 'lifted its pause of the pool',
  HoldYielded: 'gave up its hold on the pool',
};

export function deedOf(reason: string): string {
  return (Object.hasOwn(DEEDS, reason) && DEEDS[reason]) || 'made a change';
}
