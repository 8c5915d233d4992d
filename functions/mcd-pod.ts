import type { KnativeFunction } from '../shared/engine/function.ts';
import { Pods } from '../shared/openshift/core.ts';
import { upgradePod } from '../shared/rules/upgrade-pod/index.ts';
import { MANAGED_LABEL, nodesOfPod } from '../shared/rules/upgrade-pod/observe.ts';

// HyperShift puts this label on the upgrade pods and on their namespaces.
const madeByHyperShift = { [MANAGED_LABEL]: 'true' };

export const mcdPod: KnativeFunction = {
  name: 'mcd-pod',
  triggers: [{ resource: Pods, labels: madeByHyperShift, namespaceLabels: madeByHyperShift }],
  sweepMinutes: 5,
  routes: [{ rule: upgradePod, keysForEvent: nodesOfPod }],
};
