import { describe, expect, test } from 'vitest';
import { cluster, costs, object, whatIf } from '../../test/support/what-if.ts';

describe('the other kinds', () => {
  const unknown = ['unknown?', 'unknown?', 'unknown?'];

  test.each([
    [object('config.openshift.io/v1', 'Proxy', 'cluster'), unknown],
    [object('v1', 'Secret', 'pull-secret', {}, { namespace: 'openshift-config' }), unknown],
    [{ variant: 'openshift', version: '4.20.0' }, unknown],
  ])('$kind is not exact, and is free once the cluster and the base have it', async (proposed, expected) => {
    expect(costs(await whatIf(cluster, [proposed]))).toEqual(expected);
    const given = proposed.kind ? [...cluster, { ...proposed, spec: { ...proposed.spec, aDefault: 1 } }] : cluster;
    expect(costs(await whatIf(given, [proposed], { base: [proposed] }))).toEqual(['nothing', 'nothing', 'nothing']);
    expect(costs(await whatIf(given, [], { base: [proposed] }))).toEqual(expected);
  });

  test('anything else is listed by kind', async () => {
    const report = await whatIf(cluster, [
      object('v1', 'Secret', 'a'),
      object('v1', 'ConfigMap', 'a'),
      object('v1', 'ConfigMap', 'b'),
    ]);
    expect(costs(report)).toEqual(['nothing', 'nothing', 'nothing']);
    expect(report.notChecked).toEqual([
      { kind: 'ConfigMap', count: 2 },
      { kind: 'Secret', count: 1 },
    ]);
  });
});
