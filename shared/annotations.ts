/** Set by the administrator. */
export const IGNORE = 'poolwarden.dev/ignore';
export const HOLD_OPT_IN = 'poolwarden.dev/hold-until-image-ready';
export const ALLOW_ROLLOUT = 'poolwarden.dev/allow-rollout';
export const TARGET_PROFILE = 'poolwarden.dev/target-latency-profile';
export const WINDOW = 'poolwarden.dev/window';
export const FREEZE = 'poolwarden.dev/freeze';
export const OPEN_UNTIL = 'poolwarden.dev/open-until';
export const WINDOW_HOLDS = 'poolwarden.dev/window-holds';
export const CANARY = 'poolwarden.dev/canary';
export const AFTER = 'poolwarden.dev/after';
export const SKIP_SOAK = 'poolwarden.dev/skip-soak';
/** Poolwarden may set this too, but only a person removes it. */
export const STOPPED = 'poolwarden.dev/stopped';

/** Set by Poolwarden. Clusters store these, so every later release must read them. */
export const NUDGED_AT = 'poolwarden.dev/nudged-at';
export const LATENCY_STEP = 'poolwarden.dev/latency-step';
export const ROLLOUT = 'poolwarden.dev/rollout';
export const HOLD = 'poolwarden.dev/hold';
export const MANAGED = 'poolwarden.dev/managed';
export const STARTS_UNTIL = 'poolwarden.dev/starts-until';
export const PASSING_TARGET = 'poolwarden.dev/passing';
export const PASSING_FROM = 'poolwarden.dev/passing-from';
export const ADMITS = 'poolwarden.dev/admits';
export const SOAK = 'poolwarden.dev/soak';
