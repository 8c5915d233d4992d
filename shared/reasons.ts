// biome-ignore-all format: a line for each word would hide the groups.
// Every reason that does not come from a rule's own table. Reasons are public, and a test holds the manual to these lists.

/** The reasons of a `PoolwardenError`. */
export const ERROR_REASONS = [
  'ApiUnreachable', 'ApiError', 'Unauthorized', 'Forbidden', 'KeepsChanging', 'LedgerTooNew', 'InternalError',
  'BadData', 'NotCollected', 'NotExact', 'NoCluster', 'NoSuchPool', 'NotInstalled', 'BadUsage', 'BadSetting',
  'Unreachable', 'Refused', 'BadRequest', 'BadToken', 'MayNotInvoke', 'NoRoute', 'TooLarge', 'TooBusy',
] as const;

/** These stall a pool. Each is also a `blocked` reason of the rule `pool-health`. */
export const STALL_REASONS = [
  'NodeDegraded', 'NodeConfigMissing', 'RenderDegraded', 'BuildFailed', 'BuildMissing', 'PoolDegraded', 'ConfigFailed',
  'ConfigUnobserved', 'NoCapacity', 'NodeNotReady', 'NodeInTwoPools', 'CertificateHeld', 'DrainStuck', 'BadMaxUnavailable',
] as const;

/** What else `pools` may say about a pool. */
export const POOL_REASONS = [
  'Unreconcilable', 'NodeUnavailable', 'NodeWithoutConfig', 'StillUpdating', 'DrainBlocked', 'KubeletConfigHidden',
  'PoolHeld', 'RebootsTwice', 'AwaitingImage', 'RenderedConfigMissing', 'NotYetRendered', 'ReadOnlyPath', 'NewerRelease',
  'NodesElsewhere', 'UpgradeAhead', 'UpgradeLeavesOut', 'EusUpgradeAhead', 'KubeletWillNotStart',
] as const;

/** What `pools` and `what-if` may say about the gates. */
export const WINDOW_REASONS = [
  'AwaitingWindow', 'ChangePasses', 'WindowOpen', 'WindowDelays', 'WindowUnreadable', 'WindowNotPossible',
  'WindowNotEnforced', 'WindowChanged', 'ReleaseChanged', 'HoldStranded', 'PauseStays',
  'Stopped', 'PauseApplied', 'NodeWithoutManagers', 'FaultFound', 'AwaitingCanary', 'AwaitingPool', 'AwaitingHealth',
  'RollingOut', 'CanaryUnreadable', 'CanaryNotPossible', 'CanaryChanged',
] as const;

/** What `what-if` may say about a proposal. */
export const PROPOSAL_REASONS = [
  'RenderFails', 'ActionProhibited', 'InvalidPolicy', 'NoPoolSelects', 'LikelyCost', 'UnknownCost', 'InputSkipped',
  'BasePresumed', 'MayBeLayered', 'PoliciesUnavailable', 'PoliciesChanged', 'NoEffect', 'Overridden', 'SettingsLost',
  'GeneratedConfig', 'UnknownExtension', 'NeedsConsent', 'InheritingPool', 'ImageBuild', 'ImageDropped', 'PoolCreated',
  'PoolDeleted', 'PauseChanged', 'MaxUnavailableChanged', 'SelectorChanged', 'NodesMove', 'NodesWithoutPool', 'NoNodes',
  'HeldByPause', 'StartsPending', 'RidesAlong', 'TakesBackPending', 'WrongMode', 'GenerationFails',
  'LiveChange', 'WhenEnforced', 'OutputPresumed', 'FromSnapshot',
] as const;

/** The reasons of the Events of a verdict's notice, of a plan's milestone, and of a command. */
export const NOTICE_REASONS = [
  'ChangeWithheld', 'PoolsPaused', 'PoolStopped', 'PoolResumed', 'RolloutStarted', 'RolloutFinished', 'RolloutSuperseded',
] as const;

/** Only the demo and the tests meet `Sandbox`. No report shows it, so the manual does not list it. */
export type ErrorReason = (typeof ERROR_REASONS)[number] | 'Sandbox';
export type StallReason = (typeof STALL_REASONS)[number];
export type NoticeReason = (typeof NOTICE_REASONS)[number];
export type Reason = ErrorReason | StallReason | (typeof POOL_REASONS)[number] | (typeof WINDOW_REASONS)[number]
  | (typeof PROPOSAL_REASONS)[number];
