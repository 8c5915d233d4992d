import { PASSING_TARGET, STARTS_UNTIL, WINDOW } from '../../annotations.ts';
import { type Access, changesOnly, onlyChange } from '../../engine/access.ts';
import { AdmissionBindings, AdmissionPolicies } from '../../openshift/admission.ts';
import { Pools } from '../../openshift/pools.ts';
import { GUARD } from '../../pools/read-guard.ts';
import { PAUSE_ANNOTATIONS, pauseLimits } from '../../rollouts/pause/limits.ts';
import { access as ofRollout } from '../rollout/access.ts';

const asksForWindow = {
  expression: `oldObject.metadata.?annotations[?'${WINDOW}'].hasValue()`,
  words: `the annotation ${WINDOW}`,
};

export const access: Access = {
  reads: [
    ...ofRollout.reads,
    { resource: AdmissionPolicies, verbs: ['get'], names: [GUARD] },
    { resource: AdmissionBindings, verbs: ['get'], names: [GUARD] },
  ],
  writes: [
    {
      resource: Pools,
      verbs: ['patch'],
      limits: [
        ...onlyChange({ fields: ['spec'], annotations: [STARTS_UNTIL, PASSING_TARGET, ...PAUSE_ANNOTATIONS] }),
        { expression: changesOnly('spec', ['paused']), message: "may change only spec.paused in a pool's spec" },
        ...pauseLimits(asksForWindow),
      ],
    },
  ],
};
