import { setTimeout as sleep } from 'node:timers/promises';
import { pool } from '../../sandbox/objects/machine-config.ts';
import { Sandbox } from '../../sandbox/sandbox.ts';
import { numaOperator, numaStatus } from '../../sandbox/stand-ins/numa-operator.ts';
import { WRITE_IS_NEWS_MS } from '../../shared/ledger/findings.ts';
import { watchAudit } from '../support/audit.ts';
import { crds } from '../support/conformance.ts';
import { memoryOf } from '../support/resident-memory.ts';
import { create, pausedPool } from './fleet.ts';
import { accepted, inParallel, limitRow, ratioRow, sideBySide, timed } from './tools.ts';

const NODES_PER_POOL = 25;
const names = (count) => Array.from({ length: count }, (_, n) => `p${n}`);

/** Removes the forecasts, the topology exporter's ConfigMaps and the ledger, so that the next sweep is a first one. */
async function undoWrites(admin, count) {
  for (const namespace of ['poolwarden', 'openshift-numaresources'])
    await admin.api.call('DELETE', `/api/v1/namespaces/${namespace}/configmaps`);
  await inParallel(count, 4, (n) => admin.annotate(pool(`p${n}`, ''), { 'poolwarden.dev/rollout': null }));
}

/** A cluster of this many pools, with its two measures. */
async function clusterOf(sandbox, count) {
  const { admin } = sandbox;
  await inParallel(count, 4, (n) => create(admin, pausedPool(`p${n}`, NODES_PER_POOL)));
  await admin.apply(
    numaOperator({ nodeGroups: names(count).map((poolName) => ({ poolName })) }, numaStatus('4.22', names(count))),
  );
  const cluster = {
    peak: 0,
    // In a process of its own each time, because a function is scaled to zero between sweeps.
    async sweep() {
      const fn = await sandbox.startFunction('pool-paused');
      const took = await timed(() => accepted(fn.sweep()));
      cluster.peak = Math.max(cluster.peak, memoryOf(fn, 'VmHWM'));
      await sandbox.stopFunctions();
      return took;
    },
    async firstSweep() {
      await undoWrites(admin, count);
      const audit = watchAudit(sandbox);
      const took = await cluster.sweep();
      const { length } = await audit.writes();
      if (length !== 2 * count) throw new Error(`The first sweep of ${count} pools made ${length} writes`);
      return took;
    },
  };
  return cluster;
}

/** Each size has an API server of its own, so that the two can be timed in turn. */
export async function sweep(sandbox) {
  const second = await Sandbox.start(sandbox.binaries, crds());
  try {
    await second.install('hosted', 'numa');
    return await compare(await clusterOf(sandbox, 200), await clusterOf(second, 20), sandbox);
  } finally {
    await second.stop();
  }
}

async function compare(large, small, sandboxOfLarge) {
  const first = await sideBySide(3, 0, large.firstSweep, small.firstSweep);
  // After this wait, the findings in the ledger go from "changed" to "a change is pending".
  await sleep(WRITE_IS_NEWS_MS);
  for (const cluster of [large, small]) await cluster.sweep();

  const audit = watchAudit(sandboxOfLarge);
  const later = await sideBySide(3, 0, large.sweep, small.sweep);
  const others = (await audit.attempts()).filter(({ objectRef }) => objectRef.name !== 'poolwarden-sweep-pool-paused');
  return [
    ratioRow('Sweep of 200 pools and 5,000 nodes / 20 and 500', ...later, 15),
    ratioRow('  the first, which writes twice for each pool', ...first, 13),
    limitRow('  peak memory', large.peak, 256, 'MiB'),
    limitRow('  writes besides its own time, once settled', others.length, 0),
  ];
}
