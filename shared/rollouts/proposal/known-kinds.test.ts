import { describe, expect, test } from 'vitest';
import { MCO } from '../../../sandbox/objects/core.ts';
import { cluster, costs, edited, object, whatIf } from '../../../test/support/what-if.ts';

describe('the other kinds', () => {
  const machineConfigPoolSelector = { matchLabels: { [`pools.operator.${MCO}/worker`]: '' } };
  const profile = object('performance.openshift.io/v2', 'PerformanceProfile', 'p', {
    nodeSelector: { 'node-role.kubernetes.io/cnf': '' },
  });
  const unknown = ['unknown?', 'unknown?', 'unknown?'];

  test.each([
    [
      object(`${MCO}/v1`, 'ContainerRuntimeConfig', 'a', { machineConfigPoolSelector }),
      ['nothing', 'reboot?', 'reboot?'],
    ],
    [profile, ['nothing', 'nothing', 'reboot?']],
    [object('config.openshift.io/v1', 'Proxy', 'cluster'), unknown],
    [object('v1', 'Secret', 'pull-secret', {}, { namespace: 'openshift-config' }), unknown],
    [object('policy.open-cluster-management.io/v1', 'Policy', 'a'), unknown],
    [{ variant: 'openshift', version: '4.20.0' }, unknown],
  ])('$kind is not exact, and is free once the cluster and the base have it', async (proposed, expected) => {
    expect(costs(await whatIf(cluster, [proposed]))).toEqual(expected);
    const given = proposed.kind ? [...cluster, { ...proposed, spec: { ...proposed.spec, aDefault: 1 } }] : cluster;
    expect(costs(await whatIf(given, [proposed], { base: [proposed] }))).toEqual(['nothing', 'nothing', 'nothing']);
    expect(costs(await whatIf(given, [], { base: [proposed] }))).toEqual(expected);
  });

  test('a mirror has an unknown cost, whatever the policies say', async () => {
    const given = edited(cluster, 'cluster', ({ status }) =>
      status.nodeDisruptionPolicyStatus.clusterPolicies.files.push({
        path: '/etc/containers',
        actions: [{ type: 'None' }],
      }),
    );
    expect(costs(await whatIf(given, [object('config.openshift.io/v1', 'ImageDigestMirrorSet', 'a')]))).toEqual(
      unknown,
    );
  });

  test("a profile's kubelet settings count, although they are in an annotation", async () => {
    const annotated = { ...profile, metadata: { name: 'p', annotations: { 'kubeletconfig.experimental': '{}' } } };
    expect(costs(await whatIf([...cluster, profile], [annotated], { base: [profile] }))[2]).toBe('reboot?');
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
