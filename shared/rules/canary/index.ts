import { ADMITS, AFTER, CANARY, SOAK } from '../../annotations.ts';
import { ALERTMANAGER_URL } from '../../cluster/alertmanager.ts';
import { defineRule, type Rule } from '../../engine/rule.ts';
import type { Verdict } from '../../engine/verdict.ts';
import { isStaged } from '../../gates/canary/settings.ts';
import { whyStranded } from '../../gates/pause.ts';
import { NO_GUARD_ANNOTATIONS, whyNoWindow } from '../../gates/window/gate.ts';
import { describeStranded } from '../../gates/words.ts';
import { WatchedPods } from '../../openshift/health.ts';
import { Pools } from '../../openshift/pools.ts';
import { pauseGrant, stoppedVerdict } from '../pool-write.ts';
import { access as ofWindow } from '../window/index.ts';
import { BASELINES, keys, observe, type Snapshot } from './observe.ts';
import { plan } from './plan.ts';
import { neverAdmitted, reasons, verdict } from './verdicts.ts';

const asksForTurns = {
  expression: `['${CANARY}', '${AFTER}'].exists(key, key in oldObject.metadata.?annotations.orValue({}))`,
  words: `the annotation ${CANARY} or ${AFTER}`,
};

function whenWritesAreOff({ gates }: Snapshot): Verdict | undefined {
  if (!gates || !isStaged(gates.pool)) return undefined;
  const { pool, hasGuard } = gates;
  const isClosedByGuard = hasGuard === true && !whyNoWindow(pool, hasGuard);
  const stranded = whyStranded({ pool, release: undefined }, false);
  const ofPause = stranded && verdict('HoldStranded', describeStranded({ pool, release: undefined }, stranded).message);
  return stoppedVerdict(pool) ?? (isClosedByGuard ? neverAdmitted(pool) : ofPause);
}

/** The cleanup of the rule `window` takes this rule's annotations back too. */
export const canary: Rule<Snapshot> = defineRule<Snapshot>({
  name: 'canary',
  summary: 'lets a change reach one node or one pool first, and stops it if the updated nodes do not stay healthy',
  reasons,
  keyKind: Pools,
  access: {
    reads: [...ofWindow.reads, { resource: WatchedPods, verbs: ['list'], mattersIn: () => false }],
    writes: [pauseGrant([...Object.keys(NO_GUARD_ANNOTATIONS), ADMITS, SOAK], asksForTurns)],
  },
  settings: [ALERTMANAGER_URL],
  record: BASELINES,
  keys,
  observe,
  plan,
  whenWritesAreOff,
});
