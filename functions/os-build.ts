import type { KnativeFunction } from '../shared/engine/function.ts';
import { OsBuilds, OsConfigs } from '../shared/openshift/layering.ts';
import { rollout } from '../shared/rules/rollout/index.ts';
import { layeredOrAnnotatedPools } from '../shared/rules/rollout/observe.ts';

export const osBuild: KnativeFunction = {
  name: 'os-build',
  triggers: [{ resource: OsBuilds }, { resource: OsConfigs }],
  sweepMinutes: 10,
  routes: [{ rule: rollout, keysForEvent: (_, scope) => layeredOrAnnotatedPools(scope) }],
};
