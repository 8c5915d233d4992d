import { expect, test } from 'vitest';
import { Pools } from '../../shared/openshift/pools.ts';
import { calibrate } from '../../shared/rollouts/render/render.ts';
import { sourceConfig } from '../../shared/rollouts/render/source-config.ts';
import { readShared } from '../support/conformance.ts';

const parsed = (configs) => configs.map((config) => sourceConfig.parse(config));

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
