import { setTimeout as sleep } from 'node:timers/promises';
import { kubeletConfig, namespace, pool } from '../../sandbox/objects/machine-config.ts';
import { waitFor } from '../../sandbox/processes.ts';
import { daemonPod, EVICTED, hostedNode, UPGRADING } from '../../sandbox/stand-ins/hypershift.ts';
import { moves, nodeConfig, play } from '../../sandbox/stand-ins/latency-operators.ts';
import { frequencyIn } from '../../sandbox/stand-ins/reading.ts';
import { watchAudit } from '../support/audit.ts';
import { memoryOf } from '../support/resident-memory.ts';
import { create, pausedPool } from './fleet.ts';
import { startLink } from './link.ts';
import { accepted, inParallel, limitRow, ratioRow } from './tools.ts';
import { startPoolPaused } from './warm.ts';

// How much the functions ask of the API server.

const MEDIUM = 'MediumUpdateAverageReaction';

export async function warmBytes(sandbox) {
  const link = await startLink(sandbox);
  const fn = await startPoolPaused(sandbox, { server: link.url });
  const event = () => accepted(fn.notify(pool('cnf', '')));
  await inParallel(20, 1, event);
  link.bytes = 0;
  await inParallel(100, 1, event);
  link.close();
  return [limitRow('Read for a warm event, pool-paused, change waiting', link.bytes / 100 / 1000, 60, 'kB')];
}

export async function waitingFor97(sandbox) {
  const { admin } = sandbox;
  await admin.apply(pool('worker', 'none'), kubeletConfig('a', 'worker', { maxPods: 300 }), nodeConfig('Default'));
  await play(admin, ...Object.values(moves));
  await admin.apply(nodeConfig(MEDIUM, { 'poolwarden.dev/allow-rollout': MEDIUM }));
  await play(admin, moves.observeProfile);
  const fn = await sandbox.startFunction('node-config');
  const audit = watchAudit(sandbox);
  await accepted(fn.notify(nodeConfig()));
  await sleep(20_000);
  const { length } = await audit.requests();

  const start = Date.now();
  await play(admin, moves.generate97);
  await waitFor('the repair', async () => (await frequencyIn(admin, '99-worker-generated-kubelet')) === '20s');
  const [repair] = await audit.landed();
  return [
    limitRow('Requests of node-config in 20 s without the 97', length, 160),
    limitRow('  from the 97 to the repair', Date.parse(repair.requestReceivedTimestamp) - start, 1000, 'ms'),
  ];
}

export async function deadPods(sandbox) {
  const { admin } = sandbox;
  await admin.apply(namespace('blue-upgrade'));
  await inParallel(100, 4, (n) => admin.apply(hostedNode(`n${n}`, UPGRADING), daemonPod(`n${n}`, EVICTED)));
  const fn = await sandbox.startFunction('mcd-pod');
  const audit = watchAudit(sandbox);
  await accepted(fn.sweep());
  const { length } = await audit.writes();
  if (length !== 200) throw new Error(`100 dead pods gave ${length} writes`);
  const lists = (await audit.requests()).filter(
    ({ verb, objectRef }) => verb === 'list' && objectRef.resource === 'nodes',
  );
  return [limitRow('Lists of nodes in a sweep of 100 dead pods', lists.length, 1)];
}

/** The pools' rendered configs are twice what a function keeps, so each event puts two in and pushes two out. */
export async function fullCache(sandbox) {
  const { admin } = sandbox;
  const pools = 30;
  await inParallel(pools, 4, (n) => create(admin, pausedPool(`p${n}`, 1)));
  const fn = await sandbox.startFunction('pool-paused');
  const after = async (count) => {
    await inParallel(count, 1, (n) => accepted(fn.notify(pool(`p${n % pools}`, ''))));
    return memoryOf(fn);
  };
  const early = await after(300);
  return [ratioRow('Memory with a full cache, 3,000 events / 300', await after(2700), early, 1.1, 'MiB')];
}
