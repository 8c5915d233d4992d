/**
 * What a write did, in the past tense, by its reason. The ledger keeps the rule's own message, but that was worded
 * before the write.
 */
export const DEEDS: Record<string, string> = {
  PodDead: 'deleted the dead upgrade pod',
  PodMissing: 'annotated the node to make HyperShift start an upgrade pod',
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
  PoolHeld: 'paused the pool',
  PausedForWindow: 'paused the pool to wait for its window',
  PauseRestored: 'paused the pool again after someone had unpaused it',
  WindowOpened: "opened the pool's window",
  ChangePasses: 'let a harmless change pass',
  GuardUpdated: "told the guard about the pool's window",
  HoldReleased: 'ended its own pause of the pool',
  HoldYielded: "stopped managing the pool's pause",
};

export function deedOf(reason: string): string {
  return (Object.hasOwn(DEEDS, reason) && DEEDS[reason]) || 'made a change';
}
