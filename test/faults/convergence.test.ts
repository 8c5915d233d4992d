import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { findBinaries } from '../../sandbox/binaries.ts';
import { osConfig } from '../../sandbox/objects/machine-config.ts';
import { Sandbox } from '../../sandbox/sandbox.ts';
import { daemonPod, EVICTED, hostedNode, RUNNING, UPGRADING } from '../../sandbox/stand-ins/hypershift.ts';
import { watchAudit } from '../support/audit.ts';
import { crds } from '../support/conformance.ts';
import { emptyCluster } from '../support/empty-cluster.ts';
import { startProxy } from '../support/proxy.ts';
import { clusterState } from './cluster-state.ts';
import { Copies } from './copies.ts';
import { Disturbance } from './disturbance.ts';
import { chooseSeeds } from './draws.ts';
import { forbiddenWrites } from './forbidden.ts';
import { drawIncidents, INCIDENTS } from './incidents/index.ts';
import { ProxyCa } from './proxy-ca.ts';
import { PHASES, raced } from './scenario.ts';

const seeds = chooseSeeds(process.env);

describe('under faults', () => {
  const undisturbed = [];
  const tally = {};
  let sandbox, admin, ca, proxy, copies;

  beforeAll(async () => {
    sandbox = await Sandbox.start(await findBinaries(process.env, console.log), crds());
    ({ admin } = sandbox);
    await sandbox.install('hosted', 'numa');
    ca = new ProxyCa(sandbox.folder);
    proxy = await startProxy(sandbox, ca.replace());
    copies = new Copies(sandbox, proxy, ca.file);
    // The story is first played without faults. Every seed is compared with this run.
    const audit = watchAudit(sandbox);
    for (const { changeCluster, events } of PHASES) {
      await changeCluster(admin);
      for (const [name, objects] of Object.entries(events))
        for (const object of objects) await (await copies.get(name, 0)).notify(object);
      await copies.sweepAll();
      undisturbed.push(await clusterState(admin));
    }
    // The story must give every rule work, or equal states would prove nothing.
    const written = new Set(
      (await audit.landed()).map(({ objectRef }) => `${objectRef.resource}.${objectRef.apiGroup?.split('.')[0] ?? ''}`),
    );
    expect([...written].sort()).toEqual([
      'configmaps.',
      'machineconfigpools.machineconfiguration',
      'machineconfigs.machineconfiguration',
      'nodes.',
      'nodes.config',
      'numaresourcesoperators.nodetopology',
      'pods.',
    ]);
    expect(undisturbed.map(({ stalled }) => stalled)).toEqual([[], ['rt RenderDegraded'], [], []]);
    expect(undisturbed.at(-1)['NodeList /cluster'].spec.workerLatencyProfile).toBe('LowUpdateSlowReaction');
  });

  afterAll(async () => {
    if (process.env.SEEDS) console.log('Faults injected:', tally);
    proxy?.close();
    await sandbox?.stop();
  });

  /** An upgrade pod dies ten times. In three of the rounds, a live pod replaces it just as our delete arrives. */
  async function crashLoop(faults) {
    const replace = (status) => admin.remove(daemonPod('loop')).then(() => admin.apply(daemonPod('loop', status)));
    await admin.apply(hostedNode('loop', UPGRADING));
    for (let round = 0; round < 10; round++) {
      await replace(EVICTED);
      let race;
      faults.beforeWrite = async ({ method }) => {
        if (method === 'DELETE' && round % 4 === 0) race ??= faults.count('overtaken') && replace(RUNNING);
        await race;
      };
      await faults.deliver({ 'mcd-pod': [daemonPod('loop'), daemonPod('loop')] });
    }
  }

  /** An administrator pauses a pool just as our own pause arrives. */
  async function racedPause(faults) {
    let race;
    await admin.apply(...raced.building);
    faults.beforeWrite = async ({ path }) => {
      if (path.endsWith('/machineconfigpools/raced'))
        race ??= faults.count('overtaken') && admin.patch(raced.pool, { spec: { paused: true } });
      await race;
    };
    await faults.deliver({ 'os-build': [osConfig('raced')], 'pool-paused': [raced.pool] });
    await admin.apply(...raced.ready);
    await copies.sweepAll(['os-build', 'pool-paused']);
    expect((await admin.get(raced.pool)).spec.paused, "the administrator's pause").toBe(race !== undefined);
  }

  test.each(seeds)('seed %i converges with one more sweep, and makes no forbidden write', async (seed) => {
    await emptyCluster(admin);
    const faults = new Disturbance(seed, copies, tally);
    const audit = watchAudit(sandbox);
    proxy.intercept = faults.intercept;
    const incidents = drawIncidents(seed, { sandbox, admin, ca, proxy, copies, faults, undisturbed });
    for (const [index, phase] of PHASES.entries()) {
      const current = incidents.filter((incident) => incident.phase === index);
      const events = { ...phase.events };
      await phase.changeCluster(admin);
      for (const incident of incidents) incident.changeEvents?.(events, index);
      for (const incident of current) await incident.begin?.();
      await Promise.all([faults.deliver(events), ...current.map((incident) => incident.duringEvents?.())]);
      await faults.maybeDamageLedger(admin);
      await copies.sweepAll();
      for (const incident of current) {
        await incident.finish();
        faults.count(incident.name);
      }
      expect(await clusterState(admin), `phase ${index + 1}`).toEqual(undisturbed[index]);
    }
    // Incidents take time, so a seed that has several plays only one of the two races.
    const races = [crashLoop, racedPause];
    for (const race of incidents.length < 2 ? races : [races[seed % 2]]) await race(faults);
    expect(forbiddenWrites(await audit.attempts(), faults.isLedgerIntact)).toEqual([]);
  });

  // A few seeds that were picked by hand need not meet them all.
  test.runIf(!process.env.SEEDS || seeds.length >= 20)('between them, the seeds have met every incident', () => {
    expect(Object.keys(INCIDENTS).filter((name) => !tally[name])).toEqual([]);
  });
});
