import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Pools } from '../../shared/openshift/pools.ts';
import { calibrate, selectedBy } from '../../shared/rollouts/render/calibrate.ts';
import { proposedConfig, refusalsOf, render } from '../../shared/rollouts/render/render.ts';
import { sourceConfig } from '../../shared/rollouts/render/source-config.ts';
import { readShared, sharedPath } from '../support/conformance.ts';

// Proposals, with what the real operator rendered from each.
const cases = readFileSync(sharedPath('cases/daemon/render.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const annotations = {
  'machineconfiguration.openshift.io/release-image-version': '5.1.0',
  'machineconfiguration.openshift.io/generated-by-controller-version': 'current',
};
const parsed = (configs) => configs.map((config) => sourceConfig.parse(config));

test.each(cases)('$id: $what', ({ selector, current, put, remove, base, merged, render: outcome }) => {
  const pool = Pools.schema.parse({ metadata: { name: 'pool' }, spec: { machineConfigSelector: selector } });
  const target = sourceConfig.parse({ metadata: { name: 'target', annotations }, spec: base });
  const { operator, mismatch } = calibrate(pool, target, parsed(current));
  expect(mismatch).toBeUndefined();

  const gone = [...remove, ...put.map(({ metadata }) => metadata.name)];
  const after = parsed([...current.filter(({ metadata }) => !gone.includes(metadata.name)), ...put]);
  const rendering = render(selectedBy(pool, after), operator);
  if (merged) expect(rendering.spec).toEqual(merged);
  const problems = [
    ...rendering.sourceProblems,
    ...rendering.resultProblems,
    ...refusalsOf(proposedConfig(rendering.spec, operator), rendering, operator),
  ];
  expect(problems.filter(({ isUncertain }) => isUncertain)).toEqual([]);
  expect(problems.length > 0).toBe(outcome !== 'ok');
});

test.each(['master', 'worker'])('the target of pool %s in a real 4.18 cluster is reproduced exactly', (name) => {
  const itemsOf = (file) => readShared('cases/real/mid-rollout', file)[0].items;
  const pool = Pools.schema.parse(itemsOf('machineconfigpools.yaml').find(({ metadata }) => metadata.name === name));
  const configs = parsed(itemsOf('machineconfigs.yaml'));
  const target = configs.find(({ metadata }) => metadata.name === pool.spec.configuration.name);
  const { mismatch, present } = calibrate(pool, target, configs);
  expect(mismatch).toBeUndefined();
  expect(present.spec).toEqual(target.spec);
  expect(present.resultProblems).toEqual([]);
});
