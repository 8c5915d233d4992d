import { expect, test } from 'vitest';
import { disruptionPolicies, MCO, pool, poolNode } from '../../../sandbox/objects/machine-config.ts';
import { recordedRenders, versionsOf, workOf } from '../../../test/support/recordings.ts';
import { said, verdictOf, whatIf } from '../../../test/support/what-if.ts';

const GENERATED_BY = `${MCO}/generated-by-controller-version`;
const machineConfig = (parts) => ({ apiVersion: `${MCO}/v1`, kind: 'MachineConfig', ...parts });

/** A pool of one node, at rest on the config that the operator rendered before the proposal. */
function clusterBefore({ pool: name, selector, current, base, policies, release }) {
  const made = pool(name, 'target', { nodes: 1 });
  const configuration = { name: 'target', source: current.map(({ metadata }) => ({ name: metadata.name })) };
  return [
    ...current.map(machineConfig),
    machineConfig({ metadata: { name: 'target', annotations: versionsOf(release) }, spec: base }),
    { ...made, spec: { ...made.spec, machineConfigSelector: selector, configuration } },
    poolNode('node', [name], 'target'),
    ...(policies ? [disruptionPolicies(policies)] : []),
  ];
}

test.each(recordedRenders)('what-if agrees with the operator of $release on $id: $what', async (recorded) => {
  const { put, remove, render, sameName, mayBeUnknown, expect: decided } = recorded;
  const deleted = remove.map((name) => `MachineConfig/${name}`);
  const { pools } = await whatIf(clusterBefore(recorded), put.map(machineConfig), { deleted });
  const [{ forecast, exact, blockers }] = pools;
  if (mayBeUnknown && forecast?.reboot === null) return;

  // The recordings end before a node writes its files, so none shows a read-only path. That of main has no `later`.
  const reasons = new Set(blockers.map(({ reason }) => reason).filter((reason) => reason !== 'ReadOnlyPath'));
  const hasRemoteSource = JSON.stringify(put).includes('"contents":{"source":"https:');
  const failsOnNode = !sameName && (decided?.outcome !== 'applied' || !!decided.later || hasRemoteSource);
  expect([...reasons]).toEqual(render !== 'ok' ? ['RenderFails'] : failsOnNode ? ['Unreconcilable'] : []);
  if (render !== 'ok' || decided.outcome !== 'applied') return;
  expect([exact || !!mayBeUnknown, forecast === null]).toEqual([true, !!sameName]);
  const costOf = ({ drain = false, reboot = false, actions = [] }) => ({ drain, reboot, actions: workOf(actions) });
  expect(costOf(forecast ?? {})).toEqual(costOf(failsOnNode ? { ...decided, actions: ['Unreconcilable'] } : decided));
});

test.each(recordedRenders)('a snapshot gives the verdict of its dump on $release $id: $what', async (recorded) => {
  const question = [clusterBefore(recorded), recorded.put.map(machineConfig)];
  const options = { deleted: recorded.remove.map((name) => `MachineConfig/${name}`), isDump: true };
  const ofDump = await whatIf(...question, options);
  const ofSnapshot = await whatIf(...question, { ...options, viaSnapshot: true });
  const [pool] = ofSnapshot.pools;
  if (!said(pool, 'UnknownCost').includes('a snapshot cannot show'))
    return expect(verdictOf(ofSnapshot)).toEqual(verdictOf(ofDump));

  // These have random tokens, so a snapshot cannot tell whether a proposal that writes one changes it.
  const generated = recorded.current.filter(({ metadata }) => metadata.annotations?.[GENERATED_BY]);
  const namesIn = (configs) => JSON.stringify(configs.map(({ spec }) => spec)).match(/"(path|name)":"[^"]+"/gi) ?? [];
  const random = ['passwordHash', '/var/lib/kubelet/config.json', ...namesIn(generated)];
  expect(random.some((text) => JSON.stringify(recorded.put).includes(text))).toBe(true);
  expect([pool.exact, ofSnapshot.fails]).toEqual([false, ofDump.fails]);
  if (!ofDump.fails) expect(pool.forecast.reboot).not.toBe(false);
});
