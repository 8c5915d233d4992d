import { disruptionPolicies, namespace, pool, RESTART_CHRONY } from '../../sandbox/objects/machine-config.ts';
import { windowInThreeDays } from '../../sandbox/objects/window.ts';
import { daemonPod, hostedNode, RUNNING, UPGRADED, UPGRADING } from '../../sandbox/stand-ins/hypershift.ts';
import { numaOperator, numaStatus } from '../../sandbox/stand-ins/numa-operator.ts';
import { watchAudit } from '../support/audit.ts';
import { memoryOf } from '../support/resident-memory.ts';
import { prefixed } from '../support/window.ts';
import { pausedPool } from './fleet.ts';
import { accepted, floorFor, inParallel, limitRow, ratioRow, sideBySide, timed } from './tools.ts';

export const resource = numaOperator({ nodeGroups: [{ poolName: 'cnf' }] }, numaStatus('4.22', ['cnf']));
export const cnf = pool('cnf', 'rendered-cnf-1');
export const pod = daemonPod('a', RUNNING);

export async function startMcdPod(sandbox) {
  await sandbox.admin.apply(
    namespace('blue-upgrade'),
    hostedNode('a', UPGRADING),
    hostedNode('b', UPGRADED),
    hostedNode('c', UPGRADED),
    pod,
  );
  return sandbox.startFunction('mcd-pod');
}

/** The pool is in a NUMA node group, and its change waits for a window, so every rule but `canary` has work to do. */
export async function startPoolPaused(sandbox, options?) {
  const { admin } = sandbox;
  await admin.apply(...pausedPool('cnf', 3), resource, disruptionPolicies({ files: [RESTART_CHRONY] }));
  await admin.patch(cnf, {
    metadata: { annotations: prefixed({ window: windowInThreeDays() }) },
    spec: { paused: false },
  });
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
      'Idle event, pool-paused, change waiting / one GET',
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
    // One event needs three: the forecast, the pause, and the topology exporter's ConfigMap.
    limitRow('  writes', writes.length, 3),
    limitRow('  answers other than 202', answers.filter(({ status }) => status !== 202).length, 0),
  ];
}
