import { expect, test } from 'vitest';
import { cluster, costs, newArgument, object, whatIf } from '../../../test/support/what-if.ts';

const proxy = (name) => object('config.openshift.io/v1', 'Proxy', 'cluster', { trustedCA: { name } });
const roots = (data, namespace = 'openshift-config') => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'roots', namespace },
  data,
});
const [one, two] = [{ 'ca-bundle.crt': 'one' }, { 'ca-bundle.crt': 'one two' }];
const policy = (objectDefinition) =>
  object('policy.open-cluster-management.io/v1', 'ConfigurationPolicy', 'p', {
    'object-templates': [{ complianceType: 'musthave', objectDefinition }],
  });

test.each([
  ['the Proxy names it', [proxy('roots')], roots(one), roots(two), 'unknown?'],
  ['there is no Proxy to be seen', [], roots(one), roots(two), 'unknown?'],
  ['it leaves its namespace open', [proxy('roots')], roots(one, ''), roots(two, ''), 'unknown?'],
  ['it loses its certificates', [], roots(one), roots({}), 'unknown?'],
  ['it has them as binaryData', [], { ...roots(), binaryData: one }, { ...roots(), binaryData: two }, 'unknown?'],
  ['a policy has it', [proxy('roots')], policy(roots(one)), policy(roots(two)), 'unknown?'],
  [
    'it also holds a config',
    [proxy('other')],
    roots(one),
    roots({ ...one, a: JSON.stringify(newArgument) }),
    'unknown?',
  ],
  ['the Proxy names another', [proxy('other')], roots(one), roots(two), 'nothing'],
  ['it is in another namespace', [proxy('roots')], roots(one, 'shop'), roots(two, 'shop'), 'nothing'],
  ['only another key changes', [proxy('roots')], roots(one), roots({ ...one, note: 'a' }), 'nothing'],
])('a ConfigMap of certificates changes, and %s', async (_, proxies, before, after, cost) => {
  const inManifests = await whatIf(cluster, [...proxies, after], { base: [...proxies, before] });
  const inDump = await whatIf([...cluster, ...proxies], [after], { base: [before], isDump: true });
  expect([costs(inManifests)[1], costs(inDump)[1]]).toEqual([cost, cost]);
});

test.each([
  ['roots', 'unknown?'],
  ['other', 'nothing'],
])('deleting ConfigMap %s by its name costs %s', async (name, cost) => {
  const report = await whatIf([...cluster, proxy('roots')], [], { deleted: [`ConfigMap/${name}`], isDump: true });
  expect(costs(report)[1]).toBe(cost);
});
