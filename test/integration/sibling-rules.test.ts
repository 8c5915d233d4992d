import { expect, test } from 'vitest';
import { osBuild as osBuildFunction } from '../../functions/os-build.ts';
import { functionPolicies } from '../../knative/generator/access.ts';
import { policiesInForce } from '../../sandbox/install.ts';
import { pool } from '../../sandbox/objects/machine-config.ts';
import { onlyChange } from '../../shared/engine/access.ts';
import { defineRule } from '../../shared/engine/rule.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import { rollout } from '../../shared/rules/rollout/index.ts';
import { configOwner } from '../support/owner-rule.ts';
import { useSandbox } from '../support/sandbox.ts';

const t = useSandbox({ overlays: ['standalone'] });
const NOTE = 'example.com/note';

const sibling = defineRule({
  ...configOwner,
  name: 'sibling',
  access: { writes: [{ resource: Pools, verbs: ['patch'], limits: onlyChange({ annotations: [NOTE] }) }] },
});

test('an account may make the writes of each of its rules, and none that no rule may make', async () => {
  await t.admin.apply(...functionPolicies({ ...osBuildFunction, routes: [{ rule: rollout }, { rule: sibling }] }));
  await policiesInForce(t.admin);
  const worker = pool('worker', 'a');
  await t.admin.apply(worker);
  const account = await t.as('poolwarden-os-build');
  const annotate = (annotations, spec) => account.patch(worker, { metadata: { annotations }, spec });

  await annotate({ [NOTE]: 'a' });
  await annotate({ 'poolwarden.dev/rollout': '{}' });
  for (const [annotations, spec] of [
    [{ other: 'a' }],
    [{ [NOTE]: 'b', 'poolwarden.dev/rollout': '[]' }],
    [{ [NOTE]: 'b' }, { paused: true }],
  ])
    await expect(annotate(annotations, spec)).rejects.toThrow(/denied request: Poolwarden may/);
  expect((await t.admin.get(worker)).metadata.annotations).toEqual({ [NOTE]: 'a', 'poolwarden.dev/rollout': '{}' });
});
