import { expect, test } from 'vitest';
import { recordedRenders, versionsOf } from '../../../test/support/recordings.ts';
import { Pools } from '../../openshift/pools.ts';
import { calibrate, proposedConfig, refusalsOf, render, selectedBy } from './render.ts';
import { sourceConfig } from './source-config.ts';

const parsed = (configs) => configs.map((config) => sourceConfig.parse(config));

test.each(recordedRenders.filter(({ mayBeUnknown }) => !mayBeUnknown))('$release $id: $what', (recorded) => {
  const { release, selector, current, put, remove, base, merged, render: outcome } = recorded;
  const pool = Pools.schema.parse({ metadata: { name: 'pool' }, spec: { machineConfigSelector: selector } });
  const target = sourceConfig.parse({ metadata: { name: 'target', annotations: versionsOf(release) }, spec: base });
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
