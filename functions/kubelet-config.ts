import type { KnativeFunction } from '../shared/engine/function.ts';
import { ConfigMaps } from '../shared/openshift/core.ts';
import { KubeletConfigs } from '../shared/openshift/kubelet-configs.ts';
import { HOSTED_LABELS, HOSTED_NAMESPACE } from '../shared/rules/rte-config/hosted-source.ts';
import { rteConfig } from '../shared/rules/rte-config/index.ts';
import { keysForKubeletConfigEvent, keysForKubeletConfigName } from '../shared/rules/rte-config/keys.ts';

export const kubeletConfig: KnativeFunction = {
  name: 'kubelet-config',
  triggers: [
    { resource: KubeletConfigs, onlyOn: 'standalone' },
    { resource: ConfigMaps, namespace: HOSTED_NAMESPACE, labels: HOSTED_LABELS, onlyOn: 'hosted' },
  ],
  sweepMinutes: 10,
  routes: [{ rule: rteConfig, keysForEvent: keysForKubeletConfigEvent, keysForName: keysForKubeletConfigName }],
};
