import { expect, test } from 'vitest';
import { disruptionPolicies, MCO } from '../../../sandbox/objects/machine-config.ts';
import { cluster, costs, edited, newArgument, object, smallCluster, whatIf } from '../../../test/support/what-if.ts';
import { PROXY_FILE, PULL_SECRET_FILE, TRUST_FILE } from './fields.ts';

const CERTIFICATE = `-----BEGIN CERTIFICATE-----
MIIBLjCB4aADAgECAhRCPnE5Jes7YH0RU39tG+soAW+8yzAFBgMrZXAwDDEKMAgG
A1UEAwwBYTAgFw0yNzAxMDIxMzA2MTdaGA8yMTI2MTIwOTEzMDYxN1owDDEKMAgG
A1UEAwwBYTAqMAUGAytlcAMhAH+uTxy7a8kdwIC2SWKaebtwuGxgw5HcjdnhPfx4
J+x0o1MwUTAdBgNVHQ4EFgQUfQY1nTYbJqr8u3wS/LFClYje87AwHwYDVR0jBBgw
FoAUfQY1nTYbJqr8u3wS/LFClYje87AwDwYDVR0TAQH/BAUwAwEB/zAFBgMrZXAD
QQDRs2mpSKmX7oO0xvcnn4IycyjxdrRwhE/VPcHgyuFt3KkoAqL4mBFSjTYj+lqA
t3z+RvDDccpI4AANJDJr790J
-----END CERTIFICATE-----
`;
const CONFIG = 'config.openshift.io/v1';
const server = (spec, metadata?) => object(CONFIG, 'APIServer', 'cluster', spec, metadata);
const proxy = (spec) => object(CONFIG, 'Proxy', 'cluster', spec);
const trusting = (name) => proxy({ trustedCA: { name } });
const network = (spec) => object('operator.openshift.io/v1', 'Network', 'cluster', spec);
const ovn = (ovnKubernetesConfig) => network({ defaultNetwork: { ovnKubernetesConfig } });
const syncing = (automated) => object('argoproj.io/v1alpha1', 'Application', 'a', { syncPolicy: { automated } });
const set = (revisionHistoryLimit, more = {}) =>
  object('argoproj.io/v1alpha1', 'ApplicationSet', 'a', { template: { spec: { revisionHistoryLimit } }, ...more });
const inConfig = (kind, name, rest, namespace = 'openshift-config') => ({
  apiVersion: 'v1',
  kind,
  metadata: { name, namespace },
  ...rest,
});
const roots = (text, name = 'roots', namespace?) =>
  inConfig('ConfigMap', name, { data: { 'ca-bundle.crt': text } }, namespace);
const secret = (text) => inConfig('Secret', 'pull-secret', { stringData: { '.dockerconfigjson': text } });
const node = (labels, spec = {}, annotations = {}) => object('v1', 'Node', 'worker-0', spec, { labels, annotations });
const binary = (text) => inConfig('ConfigMap', 'roots', { binaryData: { 'ca-bundle.crt': btoa(text) } });
const policy = (objectDefinition) =>
  object('policy.open-cluster-management.io/v1', 'ConfigurationPolicy', 'p', {
    'object-templates': [{ complianceType: 'musthave', objectDefinition }],
  });
const [one, two] = [CERTIFICATE, CERTIFICATE.repeat(2)];
const url = { httpProxy: 'http://a' };
const cidr = (value) => network({ clusterNetwork: [{ cidr: value }] });
const holding = (each) => ({ ...each, data: { ...each.data, a: JSON.stringify(newArgument) } });

const sparing = (...paths) =>
  disruptionPolicies({ files: paths.map((path) => ({ path, actions: [{ type: 'None' }] })) });
const usual = [...cluster.filter(({ kind }) => kind !== 'MachineConfiguration'), sparing(TRUST_FILE, PULL_SECRET_FILE)];

async function costOf(before, after, present = usual, options = {}) {
  const report = await whatIf(present, [after].flat(), { base: [before].flat(), isDump: true, ...options });
  return report.fails ? 'fails' : costs(report)[1].replace('?', '');
}

test.each([
  ['an audit profile', server({}), server({ audit: { profile: 'None' } }), 'nothing'],
  ['encryption', server({}), server({ encryption: { type: 'aesgcm' } }), 'nothing'],
  ['encryption by KMS', server({}), server({ encryption: { type: 'KMS' } }), 'unknown'],
  [
    'the default TLS profile, spelled out',
    server({}),
    server({ tlsSecurityProfile: { type: 'Intermediate', intermediate: {} } }),
    'nothing',
  ],
  ['a dropped TLS profile', server({ tlsSecurityProfile: { type: 'Old' } }), server({}), 'reboot'],
  ['an unlisted field beside a harmless one', server({}), server({ audit: { a: 1 }, tlsAdherence: 'a' }), 'unknown'],
  ['a label of our own', server({}), server({}, { labels: { team: 'a' } }), 'nothing'],
  [
    'a sync option',
    server({}),
    server({}, { annotations: { 'argocd.argoproj.io/sync-options': 'Replace=true' } }),
    'unknown',
  ],
  ['a first proxy', proxy({}), proxy(url), 'reboot'],
  ['the order of noProxy', proxy({ noProxy: 'a,b' }), proxy({ noProxy: 'b,a' }), 'nothing'],
  ['readinessEndpoints', proxy({}), proxy({ readinessEndpoints: ['a'] }), 'unknown'],
  ['trustedCA', trusting(''), [trusting('roots'), roots(one)], 'no reboot'],
  ['trustedCA, to what was not seen', trusting(''), trusting('roots'), 'unknown'],
  ['trustedCA, to no certificate', trusting(''), [trusting('roots'), roots('a')], 'fails'],
  ['the named bundle', [trusting('roots'), roots(one)], [trusting('roots'), roots(two)], 'no reboot'],
  ['a bundle that no Proxy is seen to name', roots(one), roots(two), 'no reboot'],
  ['a bundle with no namespace', roots(one, 'roots', ''), roots(two, 'roots', ''), 'no reboot'],
  ['a bundle in binaryData', binary(one), binary(two), 'no reboot'],
  ['a bundle that loses its certificates', roots(one), roots(undefined), 'unknown'],
  ['a bundle in a policy', [trusting('roots'), policy(roots(one))], [trusting('roots'), policy(roots(two))], 'unknown'],
  ['another key of a bundle', roots(one), { ...roots(one), immutable: true }, 'nothing'],
  ['another bundle', [trusting('b'), roots(one)], [trusting('b'), roots(two)], 'nothing'],
  ['a bundle of an application', roots(one, 'roots', 'shop'), roots(two, 'roots', 'shop'), 'nothing'],
  [
    'user-ca-bundle',
    [trusting('b'), roots(one, 'user-ca-bundle')],
    [trusting('b'), roots(two, 'user-ca-bundle')],
    'no reboot',
  ],
  ['a bundle that was refused', roots('a'), roots(one), 'unknown'],
  ['a bundle that goes', [trusting('roots'), roots(one)], trusting('roots'), 'unknown'],
  ['a bundle that gains a config', [trusting('b'), roots(one)], [trusting('b'), holding(roots(one))], 'unknown'],
  ['the pull secret', secret('{}'), secret('{"auths":{}}'), 'no reboot'],
  ['spaces in the pull secret', secret('{"a":" "}'), secret('{ "a": " " }'), 'nothing'],
  ['the pull secret, to no JSON', secret('{}'), secret('{'), 'fails'],
  ['an encrypted pull secret', secret('ENC[a]'), secret('ENC[b]'), 'unknown'],
  ['the gateway', ovn({}), ovn({ gatewayConfig: { routingViaHost: true } }), 'nothing'],
  ['the MTU', ovn({}), ovn({ mtu: 9000 }), 'unknown'],
  ['a migration of the MTU', network({}), network({ migration: { mtu: { network: { to: 1 } } } }), 'reboot'],
  ['IPsec, to on', ovn({ ipsecConfig: { mode: 'Disabled' } }), ovn({ ipsecConfig: {} }), 'reboot'],
  ['the mode of IPsec', ovn({ ipsecConfig: { mode: 'Full' } }), ovn({ ipsecConfig: { mode: 'External' } }), 'unknown'],
  ['clusterNetwork, with no Proxy seen', cidr('a'), cidr('b'), 'unknown'],
  ['a sync, to off', syncing({ prune: true }), syncing(null), 'nothing'],
  ['pruning, to off', syncing({ prune: true }), syncing({}), 'nothing'],
  ['a sync, to on', syncing(null), syncing({}), 'unknown'],
  ['a sync, to what an older Argo CD takes for on', syncing(null), syncing({ enabled: false }), 'unknown'],
  ['a sync, to enabled', syncing({ enabled: false }), syncing({}), 'unknown'],
  ["a set's history", set(1), set(2), 'nothing'],
  ["a set's history, by a template", set(1), set('{{a}}'), 'unknown'],
  ["a set's history, under a patch", set(1, { templatePatch: 'a' }), set(2, { templatePatch: 'a' }), 'unknown'],
  ["a node's own label", node({ rack: '1' }), node({ rack: '2' }), 'nothing'],
  ['a role that no pool selects', node({}), node({ 'node-role.kubernetes.io/infra': '' }), 'unknown'],
  ["a node's taints", node({}), node({}, { taints: [{ key: 'a' }] }), 'nothing'],
  ["a node's config", node({}), node({}, {}, { [`${MCO}/desiredConfig`]: 'a' }), 'unknown'],
])('a change of %s', async (_, before, after, cost) => {
  expect(await costOf(before, after)).toBe(cost);
});

const tuning = object(
  'tuned.openshift.io/v1',
  'Tuned',
  't',
  { recommend: [{ match: [{ label: 'rack' }] }] },
  { namespace: 'n' },
);
const layered = object(`${MCO}/v1`, 'MachineOSConfig', 'worker', { machineConfigPool: { name: 'worker' } });
const skipped = edited(smallCluster({ tuning: { maxPods: 500 } }).reverse(), 'cluster', ({ spec }) => {
  spec.workerLatencyProfile = 'MediumUpdateAverageReaction';
});

test.each([
  ['no policy spares the file', cluster, secret('{}'), secret('{"a":1}'), 'reboot'],
  [
    'the pool is layered, before 4.20',
    [...smallCluster({ release: '4.19.1' }), sparing(PULL_SECRET_FILE), layered],
    secret('{}'),
    secret('{"a":1}'),
    'reboot',
  ],
  [
    'a policy spares the proxy',
    [...usual, sparing(PROXY_FILE)],
    proxy(url),
    proxy({ httpProxy: 'http://b' }),
    'no reboot',
  ],
  ['it does not spare the units', [...usual, sparing(PROXY_FILE)], proxy({}), proxy(url), 'reboot'],
  [
    'the release is before 4.17',
    smallCluster({ release: '4.16.1' }),
    server({}),
    server({ tlsSecurityProfile: { type: 'Old' } }),
    'unknown',
  ],
  ['a latency profile was skipped', skipped, server({}), server({ audit: { a: 1 } }), 'unknown'],
  ['there is no proxy', [...usual, proxy({})], cidr('a'), cidr('b'), 'nothing'],
  ['there is a proxy', [...usual, proxy(url)], cidr('a'), cidr('b'), 'reboot'],
  [
    'the cluster has added defaults',
    [...usual, network({ managementState: 'Managed' })],
    network({}),
    network({ logLevel: 'Debug' }),
    'nothing',
  ],
  ['Git never had the proxy', [...usual, proxy(url)], trusting('a'), trusting(''), 'unknown'],
  ["the cluster's Proxy names another bundle", [...usual, trusting('b')], roots(one), roots(two), 'nothing'],
  ['a Tuned selects by the label', [...usual, tuning], node({}), node({ rack: '1' }), 'unknown'],
])('the cluster counts, where %s', async (_, present, before, after, cost) => {
  expect(await costOf(before, after, present)).toBe(cost);
  if (!present.some(({ kind }) => kind === 'Network'))
    expect(await costOf(before, after, present, { viaSnapshot: true })).toBe(cost);
});

test('a label moves its node, which gets the config of the other pool', async () => {
  const report = await whatIf(cluster, [node({ 'node-role.kubernetes.io/master': '' })]);
  expect(costs(report)).toEqual(['reboot', 'nothing', 'nothing']);
  expect(report.master).toMatchObject({ nodes: { left: 1, total: 3 }, batches: [['worker-0']] });
});

test('a role that only the base shows may have moved the node since the snapshot', async () => {
  const before = node({ 'node-role.kubernetes.io/master': '' });
  expect(await costOf(before, node({}), usual, { viaSnapshot: true })).toBe('unknown');
  const worker = node({ 'node-role.kubernetes.io/worker': '' });
  expect(await costOf(node({}), worker, usual, { viaSnapshot: true })).toBe('unknown');
  expect(await costOf(node({}), worker)).toBe('nothing');
});

test.each([
  ['roots', 'unknown?'],
  ['other', 'nothing'],
])('deleting ConfigMap %s by its name costs %s', async (name, cost) => {
  const report = await whatIf([...cluster, trusting('roots')], [], { deleted: [`ConfigMap/${name}`], isDump: true });
  expect(costs(report)[1]).toBe(cost);
});
