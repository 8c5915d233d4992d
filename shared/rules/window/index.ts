import { FREEZE, WINDOW } from '../../annotations.ts';
import type { Access } from '../../engine/access.ts';
import { CLEAN } from '../../engine/cleanup.ts';
import { type Cleanup, defineRule, type Rule } from '../../engine/rule.ts';
import { keeperOf, NO_ANNOTATIONS } from '../../gates/decision.ts';
import { NO_GUARD_ANNOTATIONS } from '../../gates/window/gate.ts';
import { AdmissionBindings, AdmissionPolicies } from '../../openshift/admission.ts';
import { nameOf } from '../../openshift/meta.ts';
import { type Pool, Pools } from '../../openshift/pools.ts';
import { GUARD } from '../../pools/read-guard.ts';
import { pauseGrant } from '../pool-write.ts';
import { access as ofRollout, optedIn } from '../rollout/index.ts';
import { observe as observeRollout } from '../rollout/observe.ts';
import { keys, observe, type Snapshot } from './observe.ts';
import { plan, planCleanup, whenWritesAreOff } from './plan.ts';
import { reasons } from './verdicts.ts';

// When its window is removed, a pool may go straight on to wait for its image.
const asksForWindow = {
  expression: `['${WINDOW}', '${FREEZE}'].exists(key, key in oldObject.metadata.?annotations.orValue({})) || ${optedIn.expression}`,
  words: `the annotation ${WINDOW} or ${FREEZE}, or ${optedIn.words}`,
};

export const access: Access = {
  reads: [
    ...ofRollout.reads,
    { resource: AdmissionPolicies, verbs: ['get'], names: [GUARD] },
    { resource: AdmissionBindings, verbs: ['get'], names: [GUARD] },
  ],
  writes: [pauseGrant(Object.keys(NO_GUARD_ANNOTATIONS), asksForWindow)],
};

function needsCleanup(pool: Pool): boolean {
  return keeperOf(pool) !== 'rollout' || Object.keys(NO_ANNOTATIONS).some((name) => name in pool.metadata.annotations);
}

const cleanup: Cleanup = {
  keys: async ({ reader }) => (await reader.list(Pools)).filter(needsCleanup).map(nameOf),
  async observe(name, scope) {
    const rollout = await observeRollout(name, scope);
    if (!rollout) return undefined;
    return {
      subject: rollout.subject,
      plan: needsCleanup(rollout.pool) ? planCleanup(rollout, scope.reader.now()) : CLEAN,
    };
  },
};

export const maintenanceWindow: Rule<Snapshot> = defineRule<Snapshot>({
  name: 'window',
  summary: "keeps drains and reboots inside a pool's maintenance window, and lets harmless changes pass at once",
  reasons,
  access,
  keyKind: Pools,
  keys,
  observe,
  plan,
  whenWritesAreOff,
  cleanup,
});
