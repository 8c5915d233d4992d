import { setTimeout as sleep } from 'node:timers/promises';
import { pool } from '../../sandbox/objects/machine-config.ts';
import { numaOperator, numaStatus } from '../../sandbox/objects/numa.ts';
import { WRITE_IS_NEWS_MS } from '../../shared/ledger/findings.ts';
import { watchAudit } from '../support/audit.ts';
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

async function sweepOf(sandbox, count, existing) {
  const { admin } = sandbox;
  await inParallel(count - existing, 4, (n) => create(admin, pausedPool(`p${existing + n}`, NODES_PER_POOL)));
  await admin.apply(
    numaOperator(
      { nodeGroups: names(count).map((poolName) => ({ poolName })) },
      numaStatus('4.22', names(count), {}, existing ? 2 : 1),
    ),
  );
  let fn;
  let peak = 0;
  // In a process of its own each time, because a function is scaled to zero between sweeps.
  async function sweepInNewProcess() {
    await sandbox.stopFunctions();
    fn = await sandbox.startFunction('pool-paused');
    const took = await timed(() => accepted(fn.sweep()));
    peak = Math.max(peak, memoryOf(fn, 'VmHWM'));
    return took;
  }
  const [first] = await sideBySide(3, 0, async () => {
    await undoWrites(admin, count);
    const audit = watchAudit(sandbox);
    const took = await sweepInNewProcess();
    const { length } = await audit.writes();
    if (length !== 2 * count) throw new Error(`The first sweep of ${count} pools made ${length} writes`);
    return took;
  });
  // After this wait, the findings in the ledger go from "changed" to "a change is pending".
  await sleep(WRITE_IS_NEWS_MS);
  await accepted(fn.sweep());

  const audit = watchAudit(sandbox);
  const [ms] = await sideBySide(3, 0, sweepInNewProcess);
  const others = (await audit.attempts()).filter(({ objectRef }) => objectRef.name !== 'poolwarden-sweep-pool-paused');
  return { first, ms, peak, otherWrites: others.length };
}

export async function sweep(sandbox) {
  const small = await sweepOf(sandbox, 20, 0);
  const large = await sweepOf(sandbox, 200, 20);
  return [
    ratioRow('Sweep of 200 pools and 5,000 nodes / 20 and 500', large.ms, small.ms, 15),
    ratioRow('  the first, which writes twice for each pool', large.first, small.first, 13),
    limitRow('  peak memory', large.peak, 256, 'MiB'),
    limitRow('  writes besides its own time, once settled', large.otherWrites, 0),
  ];
}
