import { type Reasons, verdictsFor } from '../../engine/verdict.ts';
import { PAUSED_CONDITION } from '../../openshift/numa.ts';

export const reasons = {
  StatusStale: 'changed',
  PauseEnded: 'changed',
  ConditionRetired: 'changed',
  OperatorStuck: 'blocked',
  OperatorNotReady: 'waiting',
  ProgressingOnPausedPool: 'reported',
  ProgressingOnEmptyPool: 'reported',
  GroupNotInStatus: 'reported',
  PoolsPaused: 'reported',
  StatusCurrent: 'unchanged',
} as const satisfies Reasons;

export const verdict = verdictsFor(reasons);

/** The longer messages of this rule. */
export const words = {
  conditionRetired:
    'An earlier release of Poolwarden added the condition MachineConfigPoolPaused. ' +
    'This release does not keep the condition up to date, so Poolwarden removes it.',
  waitsForEmptyPool: (pool: string): string =>
    `The NUMA operator is Progressing because it waits for pool ${pool}, but that pool has no nodes. ` +
    'Check the conditions of the pool.',
  waitsForPausedPool: (pool: string): string =>
    `The NUMA operator is waiting for pool ${pool}, which is paused. The operator stays Progressing, and does no ` +
    'work for any pool, until you unpause that pool and its nodes are updated.',
  groupNotInStatus: (groups: string): string =>
    `The status of the NUMAResourcesOperator has no entry for ${groups}. Only the NUMA operator can add an entry. ` +
    'Up to release 4.15, it does so only when its conditions change. ' +
    'Check that the node group has a DaemonSet of the topology exporter.',
  outdatedSettings: (pools: string): string =>
    `The status of the NUMAResourcesOperator shows settings for pool ${pools} that differ from its spec.`,
  removedPools: (pools: string): string =>
    `The status of the NUMAResourcesOperator still lists pool ${pools}, which no node group selects any more.`,
  badPeriod: (pool: string): string =>
    `In the NUMAResourcesOperator, infoRefreshPeriod of the node group for pool ${pool} is not a valid duration. ` +
    'Write a value such as 10s or 1m30s.',
  operatorStuck: (state: string): string =>
    `The NUMA operator ${state}. This has lasted for more than 15 minutes. ` +
    'Read the conditions of the NUMAResourcesOperator, and correct any problem that they name. ' +
    "Check also that the operator's pod is running.",
  conditionRemoved:
    `Poolwarden added the condition ${PAUSED_CONDITION}, and nothing would keep it up to date. ` +
    'Poolwarden removes it.',
};
