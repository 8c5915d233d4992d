import { disruptionPolicies, namespace, pool, RESTART_CHRONY } from '../../sandbox/objects/machine-config.ts';
import { daemonPod, hostedNode, RUNNING, UPGRADED, UPGRADING } from '../../sandbox/stand-ins/hypershift.ts';
import { numaOperator, numaStatus } from '../../sandbox/stand-ins/numa-operator.ts';
import { watchAudit } from '../support/audit.ts';
import { memoryOf } from '../support/resident-memory.ts';
import { pausedPool } from './fleet.ts';
import { accepted, floorFor, inParallel, limitRow, ratioRow, sideBySide, timed } from './tools.ts';

const resource = numaOperator({ nodeGroups: [{ poolName: 'cnf' }] }, numaStatus('4.22', ['cnf']));
const cnf = pool('cnf', 'rendered-cnf-1');
const pod = daemonPod('a', RUNNING);

async function startMcdPod(sandbox) {
  await sandbox.admin.apply(
    namespace('blue-upgrade'),
    hostedNode('a', UPGRADING),
    hostedNode('b', UPGRADED),
    hostedNode('c', UPGRADED),
    pod,
  );
  return sandbox.startFunction('mcd-pod');
}

export async function startPoolPaused(sandbox, options?) {
  await sandbox.admin.apply(...pausedPool('cnf', 3), resource, disruptionPolicies({ files: [RESTART_CHRONY] }));
  return sandbox.startFunction('pool-paused', options);
}

async function idleRow(sandbox, measure, fn, object, most) {
  const [event, floor] = await sideBySide(
    300,
    200,
    () => timed(() => accepted(fn.notify(object))),
    floorFor(sandbox, fn),
  );
  return ratioRow(measure, event, floor, most);
}

export async function idleEvents(sandbox) {
  return [
    await idleRow(sandbox, 'Idle event, mcd-pod, node in flight / one GET', await startMcdPod(sandbox), pod, 6),
    await idleRow(
      sandbox,
      'Idle event, pool-paused, change pending / one GET',
      await startPoolPaused(sandbox),
      cnf,
      25,
    ),
  ];
}

export async function memory(sandbox) {
  const rows = [];
  for (const [start, object] of [
    [startMcdPod, pod],
    [startPoolPaused, cnf],
  ]) {
    const fn = await start(sandbox);
    // One at a time, so that none share a run.
    const after = (count) => inParallel(count, 1, () => accepted(fn.notify(object))).then(() => memoryOf(fn));
    const early = await after(1000);
    const late = await after(9000);
    rows.push(
      limitRow(`Memory after 1,000 events, ${fn.name}`, early, 110, 'MiB'),
      limitRow('  after 10,000', late, 110, 'MiB'),
    );
  }
  return rows;
}

export async function burst(sandbox) {
  const fn = await startPoolPaused(sandbox);
  const audit = watchAudit(sandbox);
  const answers = await inParallel(1000, 50, () => fn.notify(cnf));
  const writes = await audit.writes();
  return [
    limitRow('1,000 events for one pool: API requests', (await audit.requests()).length, 1000),
    limitRow(`  writes repeated, of ${writes.length}`, writes.length - new Set(writes).size, 0),
    limitRow('  answers other than 202', answers.filter(({ status }) => status !== 202).length, 0),
  ];
}
