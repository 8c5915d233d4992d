import { expect, test } from 'vitest';
import { MCO } from '../../../sandbox/objects/machine-config.ts';
import { cluster, config, costs, newArgument, newChrony, object, whatIf } from '../../../test/support/what-if.ts';

const ACM = 'policy.open-cluster-management.io/v1';
const template = (objectDefinition, complianceType = 'musthave', more = {}) => ({
  complianceType,
  objectDefinition,
  ...more,
});
const policy = (templates, more = {}, outer = {}) =>
  object(ACM, 'Policy', 'p', {
    'policy-templates': [
      { objectDefinition: object(ACM, 'ConfigurationPolicy', 'c', { 'object-templates': templates, ...more }) },
    ],
    ...outer,
  });
const argumentsOf = (...kernelArguments) => config('50-args', { kernelArguments });
const banner = { ...object('v1', 'ConfigMap', 'banner'), data: { text: '{{hub fromConfigMap "a" "b" "c" hub}}' } };
const binding = {
  ...object(ACM, 'PlacementBinding', 'b'),
  placementRef: { name: 'all' },
  subjects: [{ kind: 'Policy', name: 'p' }],
};
const placement = object('cluster.open-cluster-management.io/v1beta1', 'Placement', 'all');
const pruning = { pruneObjectBehavior: 'DeleteAll' };

test.each([
  ['a new config reboots, and is never exact', [policy([template(newArgument)])], undefined, 'reboot?'],
  ['musthave does not remove an argument', [policy([template(argumentsOf())])], undefined, 'nothing?'],
  ['mustonlyhave does', [policy([template(argumentsOf(), 'mustonlyhave')])], undefined, 'reboot?'],
  [
    'mustnothave deletes',
    [
      policy(
        [template({ ...argumentsOf(), spec: undefined }, 'mustnothave')].map((each) =>
          JSON.parse(JSON.stringify(each)),
        ),
      ),
    ],
    undefined,
    'reboot?',
  ],
  ['a disabled policy does nothing', [policy([template(newArgument)], {}, { disabled: true })], undefined, 'nothing'],
  ['an object that leaves a policy stays', [policy([])], [policy([template(argumentsOf('nosmt'))])], 'nothing'],
  ['unless the policy prunes', [policy([], pruning)], [policy([template(argumentsOf('nosmt'))], pruning)], 'unknown?'],
  [
    'an unchanged policy is not opened',
    [policy([template(newArgument)])],
    [policy([template(newArgument)])],
    'nothing',
  ],
  [
    'nor is an unchanged object in a changed policy',
    [policy([template(newArgument), template(banner)])],
    [policy([template(newArgument)])],
    'nothing?',
  ],
  [
    'unless the policy is now enforced',
    [policy([template(newArgument)], { remediationAction: 'enforce' })],
    [policy([template(newArgument)], { remediationAction: 'inform' })],
    'reboot?',
  ],
  [
    'an object without a spec leaves the spec alone',
    [
      policy(
        [template({ ...object(`${MCO}/v1`, 'MachineConfigPool', 'worker'), spec: undefined })].map((each) =>
          JSON.parse(JSON.stringify(each)),
        ),
      ),
    ],
    undefined,
    'nothing?',
  ],
  ['a template in a config is unknown', [policy([template(argumentsOf('{{ .x }}'))])], undefined, 'unknown?'],
  ['a template in a kind is unknown', [policy([template({ ...banner, kind: '{{ .k }}' })])], undefined, 'unknown?'],
  [
    'a selector is unknown',
    [policy([template(newArgument, 'musthave', { objectSelector: {} })])],
    undefined,
    'unknown?',
  ],
  [
    'raw templates are unknown',
    [policy([], { 'object-templates-raw': '{{ fromConfigMap "a" "b" "c" }}' })],
    undefined,
    'unknown?',
  ],
  [
    'a policy with nothing for the nodes passes, with its placement',
    [policy([template(banner)]), binding, placement],
    undefined,
    'nothing',
  ],
  [
    'a new binding of a policy for the nodes is unknown',
    [policy([template(newArgument)]), binding],
    [policy([template(newArgument)])],
    'unknown?',
  ],
])('%s', async (_, proposed, base, cost) => {
  for (const viaSnapshot of [false, true]) {
    const report = await whatIf(cluster, proposed, { base, viaSnapshot });
    expect([costs(report)[1], report.worker.blockers]).toEqual([cost, []]);
  }
});

const profile = (spec, metadata) => object('performance.openshift.io/v2', 'PerformanceProfile', 'p', spec, metadata);
const WHOLE = { cpu: { reserved: '0-1', isolated: '2-7' }, nodeSelector: { 'node-role.kubernetes.io/worker': '' } };

test.each([
  [{}, 'reboot?'],
  [{ metadataComplianceType: 'musthave' }, 'nothing?'],
])('mustonlyhave with %j and without an annotation of the cluster costs %s', async (more, cost) => {
  const live = profile(WHOLE, { annotations: { 'kubeletconfig.experimental': '{"maxPods":100}' } });
  const report = await whatIf([...cluster, live], [policy([template(profile(WHOLE), 'mustonlyhave', more)])]);
  expect(costs(report)[1]).toBe(cost);
});

test.each([
  profile({ globallyDisableIrqLoadBalancing: true }),
  object(`${MCO}/v1`, 'KubeletConfig', 'k', { kubeletConfig: { maxPods: 100 } }),
])('a part of a $kind that the dump lacks is unknown, and not refused', async (part) => {
  const report = await whatIf(cluster, [policy([template(part)])], { isDump: true });
  expect([costs(report)[1], report.blockers, report.worker.blockers]).toEqual(['unknown?', [], []]);
});

test('musthave keeps the old argument after the new one', async () => {
  const { verdict, worker } = await whatIf(cluster, [policy([template(argumentsOf('quiet'))])]);
  expect(worker.changes).toMatchObject([{ before: ['nosmt'], after: ['quiet', 'nosmt'] }]);
  expect(verdict).toContain('once ACM enforces the policy');
});

test('musthave lists a changed file twice, which does not render', async () => {
  const { worker } = await whatIf(cluster, [policy([template(newChrony)])]);
  expect(worker.blockers).toMatchObject([
    { reason: 'RenderFails', message: expect.stringContaining('more than once') },
  ]);
});

test.each([
  [
    ['nosmt', 'nosmt'],
    ['nosmt', 'nosmt'],
  ],
  [
    ['nosmt', 'quiet', 'nosmt'],
    ['nosmt', 'quiet', 'nosmt'],
  ],
])('each old item satisfies one wanted item, so %j gives %j', async (wanted, after) => {
  const { worker } = await whatIf(cluster, [policy([template(argumentsOf(...wanted))])]);
  expect(worker.changes).toMatchObject([{ before: ['nosmt'], after }]);
});

const forNodes = (more, outer) => policy([template(newArgument)], more, outer);
const renamed = (each, name) => ({ ...each, metadata: { name } });
const gate = (text) => renamed(policy([template({ ...banner, data: { text } })]), 'gate');
const waitsFor = (name) => [{ apiVersion: ACM, kind: 'Policy', name, compliance: 'Compliant' }];
const waiting = forNodes({}, { dependencies: waitsFor('gate') });
function withEntry(each, change) {
  const copy = structuredClone(each);
  change(copy.spec['policy-templates'][0]);
  return copy;
}
const waitingInside = withEntry(forNodes(), (entry) => Object.assign(entry, { extraDependencies: waitsFor('gate') }));
const templated = policy([template(argumentsOf('{{ .x }}'))], {}, { dependencies: waitsFor('gate') });
const between = renamed(policy([], {}, { dependencies: waitsFor('gate') }), 'between');
const last = forNodes({}, { dependencies: waitsFor('between') });
const upgrade = (spec) =>
  object('ran.openshift.io/v1alpha1', 'ClusterGroupUpgrade', 'u', { managedPolicies: ['p'], ...spec });
const managed = (labels, spec = {}) =>
  object('cluster.open-cluster-management.io/v1', 'ManagedCluster', 'east', spec, { labels });
const applied = (more) => policy([template(argumentsOf('nosmt'))], pruning, more);

test.each([
  ['a dependency goes', [waiting], [forNodes()], 'reboot?'],
  ['the dependency of one template goes', [waitingInside], [forNodes()], 'reboot?'],
  ['the interval changes', [forNodes({ evaluationInterval: { noncompliant: 'never' } })], [forNodes()], 'reboot?'],
  ['only the severity changes', [forNodes({ severity: 'low' })], [forNodes({ severity: 'high' })], 'nothing?'],
  ['the policy that it waits for changes', [waiting, gate('a')], [waiting, gate('b')], 'reboot?'],
  ['it waits for that through another', [last, between, gate('a')], [last, between, gate('b')], 'reboot?'],
  ['a policy with a template waits for that', [templated, gate('a')], [templated, gate('b')], 'unknown?'],
  ['a policy changes that it does not wait for', [forNodes(), gate('a')], [forNodes(), gate('b')], 'nothing'],
  [
    'the policy that it waits for is placed',
    [waiting, gate('a')],
    [waiting, gate('a'), { ...binding, subjects: [{ kind: 'Policy', name: 'gate' }] }],
    'unknown?',
  ],
  ['an upgrade rolls it out', [forNodes()], [forNodes(), upgrade()], 'unknown?'],
  ['an upgrade is enabled', [upgrade({ enable: false })], [upgrade({ enable: true })], 'unknown?'],
  ['an upgrade is not enabled', [forNodes()], [forNodes(), upgrade({ enable: false })], 'nothing'],
  ['an upgrade is deleted', [forNodes(), upgrade()], [forNodes()], 'nothing'],
  ['an upgrade has nothing for the nodes', [gate('a')], [gate('a'), upgrade({ managedPolicies: ['gate'] })], 'nothing'],
  ['a cluster gets a label', [managed({})], [managed({ du: 'true' })], 'unknown?'],
  ['a cluster gets another lease', [managed({})], [managed({}, { leaseDurationSeconds: 9 })], 'nothing'],
  [
    'a set of clusters is bound',
    [],
    [object('cluster.open-cluster-management.io/v1beta2', 'ManagedClusterSetBinding', 's')],
    'unknown?',
  ],
  ['a policy that prunes has to wait', [applied()], [applied({ dependencies: waitsFor('gate') })], 'unknown?'],
  [
    'a template that prunes is renamed',
    [applied()],
    [withEntry(applied(), ({ objectDefinition }) => Object.assign(objectDefinition.metadata, { name: 'd' }))],
    'unknown?',
  ],
])('the objects of a policy stay, and %s', async (_, base, proposed, cost) => {
  expect(costs(await whatIf(cluster, proposed, { base }))[1]).toBe(cost);
});

test.each([
  ['ran.openshift.io/v1', 'SiteConfig', (group) => ({ clusters: [{ clusterLabels: { group } }] })],
  ['siteconfig.open-cluster-management.io/v1alpha1', 'ClusterInstance', (group) => ({ extraLabels: { a: { group } } })],
  ['cluster.open-cluster-management.io/v1alpha1', 'ClusterClaim', (value) => ({ value })],
])('a %s %s is unknown only if it gives a cluster other labels', async (apiVersion, kind, specWith) => {
  const site = (group, more) => object(apiVersion, kind, 'east', { ...specWith(group), ...more });
  const isUnknown = async (base, proposed) =>
    (await whatIf(cluster, [proposed], { base })).warnings.some(({ reason }) => reason === 'UnknownCost');
  expect(await isUnknown([site('a')], site('b'))).toBe(true);
  expect(await isUnknown([site('a')], site('a', { baseDomain: 'a.io' }))).toBe(false);
  expect(await isUnknown([], site('a'))).toBe(false);
});
