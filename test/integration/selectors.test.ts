import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Api } from '../../shared/cluster/api.ts';
import { findCredentials } from '../../shared/cluster/credentials.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { Nodes } from '../../shared/openshift/core.ts';
import { matches } from '../../shared/openshift/selectors.ts';
import { SEEDED } from '../support/property.ts';
import { useSandbox } from '../support/sandbox.ts';

const t = useSandbox({ definitions: [] });

test('Poolwarden and the API server select the same nodes, and an invalid selector selects none', async () => {
  const keys = ['a', 'example.com/b', 'constructor', 'in'];
  const values = ['', 'x', 'y', 'notin'];
  const labelsOf = (key, value) => fc.dictionary(key, value, { maxKeys: 2, noNullPrototype: true });
  for (const [n, labels] of fc
    .sample(labelsOf(fc.constantFrom(...keys), fc.constantFrom(...values)), { ...SEEDED, numRuns: 25 })
    .entries()) {
    await t.admin.apply({ apiVersion: 'v1', kind: 'Node', metadata: { name: `n${n}`, labels } });
  }
  const reader = new LiveReader(new Api(findCredentials({ kubeconfig: t.sandbox.kubeconfig }, {})));
  const nodes = await reader.list(Nodes);

  const mostly = (usual, odd) =>
    fc.oneof({ weight: 12, arbitrary: fc.constantFrom(...usual) }, { weight: 1, arbitrary: fc.constantFrom(...odd) });
  const key = mostly(keys, ['', 'a,b', '!a', 'a-/b', 'a..b/c', 'a/b/c']);
  const value = mostly(values, ['x),a', 'x y', '-', '&limit=1']);
  const requirement = fc.oneof(
    fc.record({
      key,
      operator: mostly(['In', 'NotIn'], ['Gt', 'Exists']),
      values: fc.array(value, { minLength: 1, maxLength: 3 }),
    }),
    fc.record({ key, operator: mostly(['Exists', 'DoesNotExist'], ['In']), values: fc.constant([]) }),
  );
  const selector = fc.record({
    matchLabels: fc.oneof(fc.constant({}), labelsOf(key, value)),
    matchExpressions: fc.array(requirement, { maxLength: 2 }),
  });
  await fc.assert(
    fc.asyncProperty(selector, async (selector) => {
      expect(await reader.list(Nodes, { selector })).toEqual(
        nodes.filter(({ metadata }) => matches(selector, metadata.labels)),
      );
    }),
    SEEDED,
  );
});
