import { expect, test } from 'vitest';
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
  expect(costs(await whatIf(cluster, proposed, { base }))[1]).toBe(cost);
});

test('musthave keeps the old argument after the new one', async () => {
  const { verdict, worker } = await whatIf(cluster, [policy([template(argumentsOf('quiet'))])]);
  expect(worker.changes).toMatchObject([{ before: ['nosmt'], after: ['quiet', 'nosmt'] }]);
  expect(verdict).toContain('when the ACM policy is enforced');
});

test('musthave lists a changed file twice, which does not render', async () => {
  const { worker } = await whatIf(cluster, [policy([template(newChrony)])]);
  expect(worker.blockers).toMatchObject([
    { reason: 'RenderFails', message: expect.stringContaining('more than once') },
  ]);
});
