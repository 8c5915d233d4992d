import { expect, test } from 'vitest';
import { kubeletConfig, pool } from '../../../sandbox/objects/machine-config.ts';
import { numaOperator } from '../../../sandbox/stand-ins/numa-operator.ts';
import { clusterOf, merge } from '../../../test/support/memory.ts';
import { Reader } from '../../cluster/reader.ts';
import { Settings } from '../../settings.ts';
import { keysForKubeletConfigEvent } from './keys.ts';

const objects = [
  numaOperator({ nodeGroups: ['heir', 'apart'].map((poolName) => ({ poolName })) }),
  pool('worker', 'r'),
  pool('heir', 'r'),
  merge(pool('apart', 'r'), { spec: { machineConfigSelector: null } }),
  kubeletConfig('of-worker', 'worker'),
  kubeletConfig('of-apart', 'apart'),
];

test.each([
  ['of-worker', ['heir']],
  ['of-apart', ['apart']],
  ['deleted', ['heir', 'apart']],
])('an event for KubeletConfig %s wakes %j', async (name, keys) => {
  expect(
    await keysForKubeletConfigEvent({ name }, { reader: new Reader(clusterOf(objects)), settings: new Settings({}) }),
  ).toEqual(keys);
});
