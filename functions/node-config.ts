import type { KnativeFunction } from '../shared/engine/function.ts';
import { NodeConfigs } from '../shared/openshift/latency.ts';
import { latencyProfile } from '../shared/rules/latency-profile/index.ts';

export const nodeConfig: KnativeFunction = {
  name: 'node-config',
  triggers: [{ resource: NodeConfigs }],
  sweepMinutes: 10,
  routes: [{ rule: latencyProfile }],
};
