import { MANAGED } from '../../annotations.ts';
import { type Access, changesOnly, onlyChange } from '../../engine/access.ts';
import { removeAnnotation } from '../../engine/cleanup.ts';
import { defineRule, type Rule } from '../../engine/rule.ts';
import { AdmissionBindings, AdmissionPolicies, HOLD_POLICY } from '../../openshift/admission.ts';
import { ConfigMaps, Namespaces, Nodes } from '../../openshift/core.ts';
import { KubeletConfigs } from '../../openshift/kubelet-configs.ts';
import { MachineConfigs } from '../../openshift/machine-configs.ts';
import { EXPORTER_PREFIX, NUMA_NAMESPACE, NumaOperators } from '../../openshift/numa.ts';
import { Pools } from '../../openshift/pools.ts';
import { CONFIG_KEY } from './config-file.ts';
import { HOSTED_NAMESPACE } from './hosted-source.ts';
import { keys, OPERATOR_LABEL, POOL_LABEL, poolsOfConfigMaps } from './keys.ts';
import { observe, type Snapshot } from './observe.ts';
import { plan } from './plan.ts';
import { reasons } from './reasons.ts';

/** A new ConfigMap may have nothing but the config file, the operator's two labels and the `managed` annotation. */
const isBare = [
  "dyn(object).all(k, k in ['apiVersion', 'kind', 'metadata', 'data'])",
  '!has(object.metadata.ownerReferences) && !has(object.metadata.finalizers)',
  `object.metadata.?annotations.orValue({}).all(k, k == '${MANAGED}')`,
  `object.metadata.?labels.orValue({}).all(k, k in ['${OPERATOR_LABEL}', '${POOL_LABEL}'])`,
  `object.?data.orValue({}).all(k, k == '${CONFIG_KEY}')`,
].join(' && ');

const owners = (root: string): string => `dyn(${root}).metadata.?ownerReferences.orValue([])`;
const marker = (root: string): string => `${root}.metadata.?annotations[?'${MANAGED}'].orValue('absent')`;
const keepsOwners = `${owners('object')} == ${owners('oldObject')} && ${marker('object')} == ${marker('oldObject')}`;
const replacesOwnerWithMarker = [
  `${marker('object')} == 'true'`,
  `size(${owners('object')}) < size(${owners('oldObject')})`,
  `${owners('oldObject')}.filter(o, o.kind != '${KubeletConfigs.kind}' || o in ${owners('object')}) == ${owners('object')}`,
].join(' && ');

const access: Access = {
  reads: [
    { resource: NumaOperators, verbs: ['get'] },
    { resource: Pools, verbs: ['get', 'list'] },
    { resource: KubeletConfigs, verbs: ['list'] },
    { resource: MachineConfigs, verbs: ['get'] },
    { resource: Nodes, verbs: ['get', 'list'] },
    { resource: Namespaces, verbs: ['get'] },
    { resource: ConfigMaps, verbs: ['get'], namespace: NUMA_NAMESPACE },
    { resource: ConfigMaps, verbs: ['list'], namespace: HOSTED_NAMESPACE },
    { resource: AdmissionPolicies, verbs: ['get'], names: [HOLD_POLICY] },
    { resource: AdmissionBindings, verbs: ['get'], names: [HOLD_POLICY] },
  ],
  writes: [
    {
      resource: ConfigMaps,
      // OpenShift lets an account change an object's owners only if it may delete the object.
      verbs: ['create', 'patch', 'delete'],
      namespace: NUMA_NAMESPACE,
      limits: [
        { expression: "request.operation != 'DELETE'", message: 'may delete no ConfigMap' },
        {
          expression: `object.metadata.name.startsWith('${EXPORTER_PREFIX}')`,
          message: "may write only the topology exporter's ConfigMaps",
        },
        {
          expression: `request.operation == 'CREATE' ? (${isBare}) : (${changesOnly('data', [CONFIG_KEY])})`,
          message: `may write only ${CONFIG_KEY}, the NUMA operator's labels and the annotation ${MANAGED}`,
        },
        ...onlyChange({ fields: ['data'], labels: [OPERATOR_LABEL, POOL_LABEL], annotations: [MANAGED], owners: true }),
        {
          expression: `request.operation != 'UPDATE' || (${keepsOwners}) || (${replacesOwnerWithMarker})`,
          message:
            `may add the annotation ${MANAGED} only in a write that removes a KubeletConfig from the owners, ` +
            'and may change no other owner',
        },
      ],
    },
  ],
};

export const rteConfig: Rule<Snapshot> = defineRule<Snapshot>({
  name: 'rte-config',
  summary: "the topology exporter's config agrees with the kubelets, also while the pool is paused",
  reasons,
  access,
  keyKind: Pools,
  settings: [NUMA_NAMESPACE],
  requiredKind: NumaOperators,
  keys,
  observe,
  plan,
  cleanup: {
    keys: async ({ reader, settings }) =>
      poolsOfConfigMaps(await reader.list(ConfigMaps, { namespace: settings.get(NUMA_NAMESPACE) })),
    // Only the annotation is removed. The ConfigMap must stay, because the topology exporter reads it.
    async observe(pool, { reader, settings }) {
      const object = await reader.get(ConfigMaps, EXPORTER_PREFIX + pool, { namespace: settings.get(NUMA_NAMESPACE) });
      const subject = object && { resource: ConfigMaps, object };
      return subject && { subject, plan: removeAnnotation(subject, MANAGED) };
    },
  },
});
