import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { findBinaries } from '../../sandbox/binaries.ts';
import { windowInThreeDays } from '../../sandbox/objects/window.ts';
import { Sandbox } from '../../sandbox/sandbox.ts';
import { MCO } from '../../shared/openshift/core.ts';
import { watchAudit } from '../support/audit.ts';
import { poolwarden } from '../support/cli.ts';
import { crds } from '../support/conformance.ts';
import { emptyCluster } from '../support/empty-cluster.ts';
import { inSeconds, liveWindow } from '../support/live-window.ts';
import { startProxy } from '../support/proxy.ts';
import { Copies } from './copies.ts';
import { Disturbance } from './disturbance.ts';
import { chooseSeeds, Draws } from './draws.ts';
import { checkHistory } from './history.ts';
import { ProxyCa } from './proxy-ca.ts';

const CONTROLLER = 'system:serviceaccount:openshift-machine-config-operator:machine-config-controller';
const ROUNDS = 12;
const tally = {};
let sandbox, proxy, copies;

beforeAll(async () => {
  sandbox = await Sandbox.start(await findBinaries(process.env, console.log), crds());
  await sandbox.install('standalone');
  const ca = new ProxyCa(sandbox.folder);
  proxy = await startProxy(sandbox, ca.replace());
  copies = new Copies(sandbox, proxy, ca.file);
});

afterAll(async () => {
  if (process.env.SEEDS) console.log('With windows:', tally);
  proxy?.close();
  await sandbox?.stop();
});

const sentTo = ({ requestObject }) => requestObject.metadata?.annotations?.[`${MCO}/desiredConfig`];

/** The starts of a node that the audit log shows. */
function startsIn(entries) {
  return entries.filter((entry) => {
    const { user, verb, requestURI, objectRef, responseStatus } = entry;
    const hasLanded = verb === 'patch' && responseStatus.code < 300 && !requestURI.includes('dryRun');
    return user.username === CONTROLLER && hasLanded && objectRef.resource === 'nodes' && sentTo(entry);
  });
}

/** Whether the node is sent to a config with other kernel arguments than it had. */
function isDisruptive(start, { configs }) {
  const hasArgument = (config) => [configs.reboot, configs.both].includes(config);
  return hasArgument(sentTo(start)) !== hasArgument(start.responseObject.metadata.annotations[`${MCO}/currentConfig`]);
}

const named = (starts) => starts.map(({ objectRef, stageTimestamp }) => [objectRef.name, stageTimestamp]);

test.each(chooseSeeds(process.env))(
  'seed %i starts no node after a stop and no reboot outside a window, and its history is true',
  async (seed) => {
    await emptyCluster(sandbox.admin);
    const { random, pick } = new Draws(`${seed} window`);
    const faults = new Disturbance(seed, copies, tally);
    let isLedgerFailing = false;
    proxy.intercept = (request, forward) =>
      isLedgerFailing && request.path.includes('/configmaps') ? { status: 500 } : faults.intercept(request, forward);
    const cli = (...words) => poolwarden(words, { KUBECONFIG: sandbox.kubeconfig });
    const window = windowInThreeDays();
    const shop = await liveWindow(sandbox, 'shop', 3);
    await shop.annotate({ window });
    await copies.sweep('pool-paused');
    await shop.guardIs('closed');

    const audit = watchAudit(sandbox);
    const openings = [];
    async function open(seconds) {
      const end = inSeconds(seconds);
      openings.push([Date.now(), Date.parse(end)]);
      await shop.annotate({ 'open-until': end });
    }
    const newTarget = () => shop.target(pick(Object.keys(shop.configs)));
    const stops = [];
    const isStopped = () => stops.at(-1)?.[1] === Number.POSITIVE_INFINITY;
    const endStop = () => isStopped() && stops.at(-1).splice(1, 1, Date.now());
    // The controller has read the pool before the stop, and picks a node as soon as the command has returned.
    const stop = () =>
      shop.operator.step(async () => {
        expect(await cli('stop', 'shop'), faults.count('stop')).toMatchObject({ code: 0 });
        if (!isStopped()) stops.push([Date.now(), Number.POSITIVE_INFINITY]);
      });
    async function resume() {
      if (endStop()) expect(await cli('resume', 'shop'), faults.count('resume')).toMatchObject({ code: 0 });
    }
    async function replace() {
      faults.count('pool replaced');
      // A replacement drops the stop with every other annotation that its manifest lacks.
      endStop();
      await shop.replace({ window });
    }
    /** Opens the window for long, with a reboot pending, and takes that back after `meanwhile`. */
    async function duringOpening(meanwhile) {
      await shop.target((await shop.sentTo('start')) + (await shop.sentTo('harmless')) > 0 ? 'both' : 'start');
      await open(600);
      await copies.sweep('pool-paused');
      await meanwhile();
      faults.count('ledger failing');
      isLedgerFailing = true;
      await shop.annotate({ 'open-until': null });
      await (await copies.get('pool-paused', 0)).notify(shop.pool);
      const toldUntil = (await shop.annotations())['poolwarden.dev/starts-until'];
      expect(Date.parse(toldUntil), 'the end that the guard was told').toBeLessThanOrEqual(Date.now());
      await shop.guardIs('closed');
      openings.at(-1)[1] = Date.now();
    }
    const stopInOpening = () =>
      duringOpening(async () => {
        await stop();
        await shop.setPaused(false);
        await shop.operator.settle();
      });
    const moves = [
      stop,
      stopInOpening,
      resume,
      resume,
      replace,
      () => duringOpening(() => shop.operator.step()),
      newTarget,
      newTarget,
      () => open(0.4),
      () => faults.count('foreign unpause') && shop.setPaused(false),
      () => sleep(Math.max(0, (openings.at(-1)?.[1] ?? 0) - Date.now())),
    ];
    for (let round = 0; round < ROUNDS; round++) {
      // Every seed has a stop that only the guard enforces, in an open window.
      await (round === seed % ROUNDS ? stopInOpening : pick(moves))();
      // The controller acts at once, and beside the function. Its look may begin before a pause and end after it.
      await Promise.all([
        faults.deliver({ 'pool-paused': [shop.pool] }),
        shop.operator.step(() => sleep(random() * 100)).then(() => shop.operator.step()),
      ]);
      isLedgerFailing = false;
    }
    await resume();

    // A reboot is pending at the end, so that every seed meets a closed window, and then an open one.
    await sleep(Math.max(0, (openings.at(-1)?.[1] ?? 0) - Date.now()));
    await shop.operator.settle();
    const last = (await shop.sentTo('start')) + (await shop.sentTo('harmless')) > 0 ? 'both' : 'start';
    await shop.target(last);
    await shop.operator.settle();
    // Another node may have reached this config earlier, while every event was lost.
    const waiting = await shop.notSentTo(last);
    expect(waiting, 'the nodes that wait for the window').not.toEqual([]);
    await open(600);
    await copies.sweep('pool-paused');
    await shop.guardIs('open');
    await shop.operator.settle();
    expect(await shop.sentTo(last), 'the nodes that took the last change').toBe(3);

    await copies.sweep('pool-paused');
    const entries = await audit.everyones();
    const { json } = await cli('history', '-o', 'json');
    const { told, real } = checkHistory(json.rollouts, entries, CONTROLLER);
    // A sweep saw these nodes before and after their last update, so that one cannot have been missed.
    for (const node of waiting)
      expect(
        told.findLast(({ name }) => name === node),
        `${node} in ${JSON.stringify(json)}`,
      ).toMatchObject({
        to: shop.configs[last],
        outcome: 'finished',
      });
    tally['updates in the audit log'] = (tally['updates in the audit log'] ?? 0) + real.length;
    tally['updates in the history'] = (tally['updates in the history'] ?? 0) + told.length;

    const isDuringStop = ({ requestReceivedTimestamp, stageTimestamp }) =>
      stops.some(([from, to]) => Date.parse(requestReceivedTimestamp) >= from && Date.parse(stageTimestamp) < to);
    expect(named(startsIn(entries).filter(isDuringStop)), 'the starts during a stop').toEqual([]);
    const starts = startsIn(entries).filter((start) => isDisruptive(start, shop));
    // The guard judges a request at some time between its arrival and its answer.
    const isInside = ({ requestReceivedTimestamp, stageTimestamp }) =>
      openings.some(([from, to]) => Date.parse(stageTimestamp) >= from && Date.parse(requestReceivedTimestamp) < to);
    expect(starts.length).toBeGreaterThan(0);
    expect(named(starts.filter((start) => !isInside(start))), 'the reboots outside a window').toEqual([]);
    expect((await audit.attempts()).filter(({ responseStatus }) => [403, 422].includes(responseStatus.code))).toEqual(
      [],
    );
    tally['starts inside a window'] = (tally['starts inside a window'] ?? 0) + starts.length;
    tally['starts refused'] = (tally['starts refused'] ?? 0) + shop.operator.refusals;
  },
);
