import { expect, test } from 'vitest';
import { MCO } from '../../../sandbox/objects/core.ts';
import { disruptionPolicies } from '../../../sandbox/objects/layering.ts';
import { pool, poolNode } from '../../../sandbox/objects/machine-config.ts';
import { recordedPolicies, recordedRenders, recordedVersions, workOf } from '../../../test/support/recordings.ts';
import { whatIf } from '../../../test/support/what-if.ts';

const machineConfig = (parts) => ({ apiVersion: `${MCO}/v1`, kind: 'MachineConfig', ...parts });

/** A pool of one node, at rest on the config that the operator rendered before the proposal. */
function clusterBefore({ pool: name, selector, current, base, policies }) {
  const made = pool(name, 'target', { nodes: 1 });
  const configuration = { name: 'target', source: current.map(({ metadata }) => ({ name: metadata.name })) };
  return [
    ...current.map(machineConfig),
    machineConfig({ metadata: { name: 'target', annotations: recordedVersions }, spec: base }),
    { ...made, spec: { ...made.spec, machineConfigSelector: selector, configuration } },
    poolNode('node', [name], 'target'),
    disruptionPolicies(recordedPolicies[policies].clusterPolicies),
  ];
}

test.each(recordedRenders)('what-if agrees with the operator on $id: $what', async (recorded) => {
  const { put, remove, render, sameName, expect: decided } = recorded;
  const deleted = remove.map((name) => `MachineConfig/${name}`);
  const { pools } = await whatIf(clusterBefore(recorded), put.map(machineConfig), { deleted });
  const [{ forecast, exact, blockers }] = pools;

  expect([...new Set(blockers.map(({ reason }) => reason))]).toEqual(render === 'ok' ? [] : ['RenderFails']);
  if (render !== 'ok') return;
  expect([exact, forecast === null]).toEqual([true, !!sameName]);
  const costOf = ({ drain = false, reboot = false, actions = [] }) => ({ drain, reboot, actions: workOf(actions) });
  expect(costOf(forecast ?? {})).toEqual(costOf(decided));
});
