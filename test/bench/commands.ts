import { dirname } from 'node:path';
import { disruptionPolicies, file, pool, RESTART_CHRONY } from '../../sandbox/objects/machine-config.ts';
import { windowInThreeDays } from '../../sandbox/objects/window.ts';
import { HISTORIES, recordName } from '../../shared/ledger/records.ts';
import { poolwarden } from '../support/cli.ts';
import { source } from '../support/rolling-pool.ts';
import { prefixed } from '../support/window.ts';
import { create } from './fleet.ts';
import { NODES_PER_POOL, poolWithSources } from './pools.ts';
import { accepted, inParallel, ratioRow, sideBySide, timed } from './tools.ts';

const PAST_ROLLOUTS = 15;

export function timeOf({ kubeconfig, binaries }, ...words) {
  return timed(async () => {
    const { code, stderr } = await poolwarden(words, { KUBECONFIG: kubeconfig, PATH: dirname(binaries.kubectl) });
    if (code !== 0) throw new Error(`poolwarden ${words.join(' ')} exited with ${code}: ${stderr}`);
  });
}

export async function timeOfStop(sandbox) {
  const ms = await timeOf(sandbox, 'stop', '--all');
  await timeOf(sandbox, 'resume', '--all');
  return ms;
}

/** Repeats the one rollout that the function has recorded, as if every node had been through it many times. */
async function lengthenHistory(admin, name) {
  const metadata = { name: recordName(HISTORIES, name), namespace: 'poolwarden' };
  const stored = await admin.get({ apiVersion: 'v1', kind: 'ConfigMap', metadata });
  const history = JSON.parse(stored.data['entry.json']);
  const past = Array.from({ length: PAST_ROLLOUTS }, (_, weeks) => {
    const at = new Date(Date.now() - (weeks + 1) * 7 * 86_400_000).toISOString();
    const times = { startedAt: at, finishedAt: at, outcome: 'finished' };
    const nodes = Array.from({ length: NODES_PER_POOL }, (_, n) => ({ name: `${name}-${n}`, ...times }));
    return { ...history.rollouts[0], ...times, firstSeenAt: at, lastSeenAt: at, nodes };
  });
  history.rollouts.push(...past);
  await admin.patch(stored, { data: { 'entry.json': JSON.stringify(history) } });
}

/** Adds pools that each have a window, a history, and six MachineConfigs, of which two are rendered. */
async function grow(sandbox, from, to) {
  const { admin } = sandbox;
  await inParallel(to - from, 4, async (n) => {
    const name = `p${from + n}`;
    const more = [1, 2].map((each) => source(`5${each}-${name}`, [file(`/etc/${each}`, `${name} ${each}`)]));
    await create(admin, [...poolWithSources(name), ...more]);
    await admin.annotate(pool(name, ''), prefixed({ window: windowInThreeDays() }));
  });
  await accepted((await sandbox.startFunction('pool-paused')).sweep());
  await sandbox.stopFunctions();
  await inParallel(to - from, 4, (n) => lengthenHistory(admin, `p${from + n}`));
}

export async function commands(sandbox) {
  await sandbox.admin.apply(disruptionPolicies({ files: [RESTART_CHRONY] }));
  const install = ['install', '--no-wait', '--enforce', '--image', 'registry.example.com/ops/poolwarden:1'];
  const measures = {
    'stop --all': () => timeOfStop(sandbox),
    'window list': () => timeOf(sandbox, 'window', 'list'),
    history: () => timeOf(sandbox, 'history'),
    snapshot: () => timeOf(sandbox, 'snapshot'),
    install: () => timeOf(sandbox, ...install),
  };
  await grow(sandbox, 0, 5);
  const usual = await sideBySide(3, 1, ...Object.values(measures));
  await grow(sandbox, 5, 50);
  const large = await sideBySide(3, 0, ...Object.values(measures));
  return Object.keys(measures).map((name, index) =>
    ratioRow(`${name} on 50 pools and 2,000 nodes / 5 and 200`, large[index], usual[index], 12),
  );
}
