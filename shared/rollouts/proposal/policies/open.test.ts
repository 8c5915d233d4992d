import { expect, test } from 'vitest';
import { MCO } from '../../../../sandbox/objects/core.ts';
import { cluster, config, costs, newArgument, newChrony, object, whatIf } from '../../../../test/support/what-if.ts';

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
