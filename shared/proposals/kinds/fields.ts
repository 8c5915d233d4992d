import { isDeepStrictEqual } from 'node:util';
import { compact, isTree } from '../../data.ts';
import { KUBELET_CONF } from '../../openshift/machine-configs.ts';

// What each field of a cluster's settings does to the nodes. A field that is not listed has an unknown cost.

/** `harmless` changes no MachineConfig. For `files`, the node disruption policies decide the cost. */
type FieldCost = 'harmless' | 'reboot' | 'unknown' | { files: string[] };

interface Field {
  cost: FieldCost;
  /** Gives the same result for all spellings that mean the same. */
  meaning?(value: unknown): unknown;
  /** Whether `cost` holds for this change. If it does not, the cost is unknown. */
  onlyIf?(was: unknown, is: unknown): boolean;
}

export const TRUST_FILE = '/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt';
export const PULL_SECRET_FILE = '/var/lib/kubelet/config.json';
export const PROXY_FILE = '/etc/mco/proxy.env';
/** Only the nodes of on-premises platforms have it. */
export const RESOLVER_FILE = '/usr/local/bin/resolv-prepender.sh';
const METRICS_PROXY_FILE = '/etc/kubernetes/manifests/criometricsproxy.yaml';

const OVN = 'spec.defaultNetwork.ovnKubernetesConfig';
export const IPSEC = `${OVN}.ipsecConfig`;

const HARMLESS: Field = { cost: 'harmless' };
const PROXY_URL: Field = { cost: { files: [PROXY_FILE, RESOLVER_FILE] }, meaning: (url) => url || undefined };
/** It feeds `noProxy`, so `judgeSettings` lets it pass where there is no proxy. */
const CLUSTER_NETWORK = { 'spec.clusterNetwork': { cost: 'reboot' } } as const;

function fieldsUnder(parent: string, names: string, field = HARMLESS): Record<string, Field> {
  return Object.fromEntries(names.split(' ').map((name) => [`${parent}.${name}`, field]));
}

/** To turn a sync on may apply what has been waiting in Git. */
function applicationFields(spec: string): Record<string, Field> {
  return {
    ...fieldsUnder(spec, 'info revisionHistoryLimit syncPolicy.retry.limit syncPolicy.retry.backoff'),
    [`${spec}.syncPolicy.automated`]: { cost: 'harmless', onlyIf: turnsNothingOn },
  };
}

/** By `kindId`, and then by the path of the field. */
const FIELDS: Record<string, Record<string, Field>> = {
  'APIServer.config.openshift.io': {
    ...fieldsUnder('spec', 'servingCerts audit additionalCORSAllowedOrigins clientCA'),
    'spec.encryption.type': { cost: 'harmless', onlyIf: (was, is) => was !== 'KMS' && is !== 'KMS' },
    'spec.tlsSecurityProfile': {
      cost: { files: [KUBELET_CONF, METRICS_PROXY_FILE] },
      meaning: tlsProfileOf,
      onlyIf: (was, is) => isDeepStrictEqual(valueAt(was, ['custom', 'groups']), valueAt(is, ['custom', 'groups'])),
    },
  },
  'Proxy.config.openshift.io': {
    ...fieldsUnder('spec', 'httpProxy httpsProxy', PROXY_URL),
    'spec.noProxy': { ...PROXY_URL, meaning: (list) => (list ? String(list).split(',').sort() : undefined) },
    'spec.trustedCA.name': { cost: { files: [TRUST_FILE] }, meaning: (name) => name || undefined },
  },
  'Network.config.openshift.io': {
    ...fieldsUnder('spec', 'externalIP serviceNodePortRange networkDiagnostics'),
    ...CLUSTER_NETWORK,
  },
  'Network.operator.openshift.io': {
    ...fieldsUnder('spec', 'additionalNetworks useMultiNetworkPolicy disableNetworkDiagnostics exportNetworkFlows'),
    ...fieldsUnder('spec', 'additionalRoutingCapabilities logLevel operatorLogLevel'),
    ...fieldsUnder(OVN, 'gatewayConfig policyAuditConfig egressIPConfig routeAdvertisements'),
    ...CLUSTER_NETWORK,
    'spec.migration.mtu': { cost: 'reboot' },
    [IPSEC]: {
      cost: 'reboot',
      meaning: (config) => (valueAt(config, ['mode']) === 'Disabled' ? undefined : config),
      onlyIf: (was, is) => was === undefined || is === undefined,
    },
  },
  'Node.': fieldsUnder('spec', 'taints unschedulable'),
  'Application.argoproj.io': applicationFields('spec'),
  'ApplicationSet.argoproj.io': applicationFields('spec.template.spec'),
};

export interface FieldChange {
  path: string;
  was: unknown;
  is: unknown;
  cost: FieldCost;
}

export function hasListedFields(kindId: string): boolean {
  return Object.hasOwn(FIELDS, kindId);
}

/**
 * The fields that differ between two versions of an object, each with its cost. An empty object counts as a value,
 * because it often turns something on.
 *
 * @example
 * changedFields('Proxy.config.openshift.io', before.content, after.content);
 */
export function changedFields(kindId: string, before: unknown, after: unknown, path = ''): FieldChange[] {
  const fields = FIELDS[kindId] ?? {};
  const isParent = !path || Object.keys(fields).some((each) => each.startsWith(`${path}.`));
  const [earlier, later] = [before ?? {}, after ?? {}];
  if (isParent && isTree(earlier) && isTree(later))
    return Object.keys({ ...earlier, ...later }).flatMap((key) =>
      changedFields(kindId, earlier[key], later[key], path ? `${path}.${key}` : key),
    );
  const field = Object.hasOwn(fields, path) ? fields[path] : undefined;
  const [was, is] = [before, after].map((value) => (field?.meaning ? field.meaning(value) : value) ?? undefined);
  if (isDeepStrictEqual(was, is)) return [];
  return [{ path, was, is, cost: field && (field.onlyIf?.(was, is) ?? true) ? field.cost : 'unknown' }];
}

export function valueAt(value: unknown, keys: string[]): unknown {
  return keys.reduce((parent, key) => (isTree(parent) ? parent[key] : undefined), value);
}

/** No profile means `Intermediate`. */
function tlsProfileOf(profile: unknown): unknown {
  const set = compact(profile);
  return isDeepStrictEqual(set, { type: 'Intermediate' }) ? undefined : set;
}

/** `automated: {}` is on, and before Argo CD 3.1 so is `enabled: false`. */
function turnsNothingOn(was: unknown, is: unknown): boolean {
  if (is === undefined) return true;
  if (!isTree(was) || !isTree(is)) return false;
  const isOff = (key: string): boolean =>
    key === 'enabled' ? is[key] === false : ['prune', 'selfHeal', 'allowEmpty'].includes(key) && !is[key];
  return Object.keys({ ...was, ...is }).every((key) => was[key] === is[key] || isOff(key));
}
