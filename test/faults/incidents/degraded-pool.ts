import { expect } from 'vitest';
import { condition, mcoAnnotations, poolNode } from '../../../sandbox/objects/machine-config.ts';
import { stalledPools } from '../cluster-state.ts';
import { cnf, held, theirs, worker } from '../scenario.ts';

// Each of these two degrades a pool, and returns a function that makes it recover.

const setConditions =
  (...types) =>
  async (admin, pool) => {
    const set = (conditions) => admin.patch(pool, { status: { conditions } }, 'status');
    const before = (await admin.get(pool)).status.conditions;
    await set([...before.filter(({ type }) => !types.includes(type)), ...types.map((type) => condition(type, true))]);
    return () => set(before);
  };

async function degradeNode(admin, { metadata }) {
  const node = poolNode(`${metadata.name}-0`, [], '');
  await admin.annotate(node, mcoAnnotations({ state: 'Degraded', reason: 'unexpected on-disk state' }));
  return () => admin.annotate(node, mcoAnnotations({ state: 'Done', reason: null }));
}

const poolsWithNodes = [held.pool, theirs.pool];
const allPools = [...poolsWithNodes, cnf, worker];
const WAYS = [
  { reason: 'NodeDegraded', pools: poolsWithNodes, degrade: degradeNode },
  { reason: 'RenderDegraded', pools: allPools, degrade: setConditions('RenderDegraded', 'Degraded') },
  { reason: 'PoolDegraded', pools: allPools, degrade: setConditions('NodeDegraded', 'Degraded') },
];

/** A pool is degraded for one phase. It must be reported with the right reason while that lasts, and not afterwards. */
export function degradedPool({ pick }, { admin, copies, faults, undisturbed }) {
  const { reason, pools, degrade } = pick(WAYS);
  const pool = pick(pools);
  const phase = pick([1, 2, 3]);
  let recover;
  return {
    phase,
    changeEvents(events, index) {
      if (index === phase) events['pool-paused'] = [...(events['pool-paused'] ?? []), pool];
    },
    async begin() {
      recover = await degrade(admin, pool);
    },
    async finish() {
      const { stalled } = undisturbed[phase];
      const report = `${pool.metadata.name} ${reason}`;
      expect(await stalledPools(admin), 'while the pool is degraded').toEqual([...stalled, report].sort());
      await recover();
      await faults.deliver({ 'pool-paused': [pool] });
      // The latency profile waits for a degraded `worker`, and may go on now.
      await copies.sweepAll(pool === worker ? ['pool-paused', 'node-config'] : ['pool-paused']);
      expect(await stalledPools(admin), 'after the pool has recovered').toEqual(stalled);
    },
  };
}
