import { beforeEach, describe, expect, test } from 'vitest';
import { imageNamed, namespace, osBuild, osConfig, pool } from '../../sandbox/objects/machine-config.ts';
import { nodeConfig } from '../../sandbox/stand-ins/latency-operators.ts';
import { decodeEntry, keyEntry, sweepEntry } from '../../shared/ledger/format.ts';
import { watchAudit } from '../support/audit.ts';
import { verdicts } from '../support/cli.ts';
import { useSandbox } from '../support/sandbox.ts';
import { restore } from '../upgrade/restore.ts';

// Each release itself wrote everything that these tests start from. test/upgrade/scenes.ts shows how.
const t = useSandbox({ overlays: ['hosted', 'numa'] });
let stored;

describe.each([
  ['0.1', 9, 0],
  ['0.2', 10, 0],
  ['0.3', 10, 2],
])('what release %s stored', (release, entryCount, historyCount) => {
  beforeEach(async () => {
    await t.admin.apply(namespace('blue-upgrade'));
    stored = await restore(t.admin, release);
  });

  const annotationOf = (object, name) => JSON.parse(object.metadata.annotations?.[`poolwarden.dev/${name}`] ?? 'null');

  const textsWith = (label) =>
    stored.flatMap(({ metadata, data }) => (metadata.labels?.[label] ? data['entry.json'] : []));

  test.runIf(historyCount > 0)('history shows every stored update', async () => {
    const histories = textsWith('poolwarden.dev/history').map((text) => JSON.parse(text));
    expect(histories).toHaveLength(historyCount);
    const { json } = await t.cli(['history', '-o', 'json']);
    for (const { pool, rollouts } of histories)
      for (const { from, to, outcome } of rollouts)
        expect(json.rollouts).toContainEqual(expect.objectContaining({ pool, from, to, outcome }));
  });

  test('every entry of the ledger is read whole, and status shows its findings and sweeps', async () => {
    const texts = textsWith('poolwarden.dev/ledger');
    const entries = texts.map((text) => JSON.parse(text));
    expect(entries).toHaveLength(entryCount);
    expect(texts.map((text) => decodeEntry(keyEntry, { text }) ?? decodeEntry(sweepEntry, { text }))).toEqual(entries);

    const { json } = await t.cli(['status', '-o', 'json']);
    for (const { rule, key, last, function: name, at, mode } of entries) {
      if (last) expect(json.results).toContainEqual(expect.objectContaining({ rule, key, ...last }));
      if (name) expect(json.functions).toContainEqual(expect.objectContaining({ name, lastSweep: at, mode }));
    }
  });

  test('a spent budget stays spent', async () => {
    expect(verdicts(await t.retry(await t.start('mcd-pod')))).toEqual(['upgrade-pod blue-0 blocked BudgetSpent']);
  });

  test('a hold stays ours, a yielded pool stays unpaused, and the forecasts keep every field', async () => {
    const fn = await t.start('os-build');
    await t.retry(fn);
    for (const before of stored.filter((object) => object.kind === 'MachineConfigPool')) {
      const after = await t.admin.get(before);
      expect([after.spec.paused, annotationOf(after, 'hold')]).toEqual([
        before.spec.paused,
        annotationOf(before, 'hold'),
      ]);
      const { waitingFor, ...forecast } = annotationOf(before, 'rollout') ?? {};
      if (waitingFor)
        expect(annotationOf(after, 'rollout')).toMatchObject({ ...forecast, waitingFor: expect.any(String) });
    }

    await t.admin.merge(osBuild('held-2', 'held', 'rendered-held-2', 'Succeeded', imageNamed('2')));
    await t.admin.merge(osConfig('held', imageNamed('2')));
    expect(verdicts(await t.retry(fn, { name: 'held' }))).toEqual(['rollout held changed HoldReleased']);
    expect((await t.admin.get(pool('held', ''))).spec.paused).toBe(false);
  });

  test('a latency step is known as ours: it is waited for, and is not taken again once somebody undoes it', async () => {
    const fn = await t.start('node-config');
    const audit = watchAudit(t.sandbox);
    expect(await t.retry(fn)).toMatchObject([{ outcome: 'waiting' }]);
    await t.admin.patch(nodeConfig(), { spec: { workerLatencyProfile: 'Default' } });
    expect(verdicts(await t.retry(fn))).toEqual(['latency-profile cluster blocked StepUndone']);
    expect(await audit.writes()).toEqual([]);
  });

  test("the exporter's ConfigMap is known as ours, and a condition that only 0.1 set is withdrawn", async () => {
    const fn = await t.start('numa-operator');
    const audit = watchAudit(t.sandbox);
    expect(await t.retry(fn)).toMatchObject([
      { rule: 'numa-status', outcome: release === '0.1' ? 'changed' : 'unchanged' },
      { rule: 'rte-config', key: 'cnf', outcome: 'unchanged' },
    ]);
    expect(await audit.writes()).toEqual(
      release === '0.1' ? ['patch numaresourcesoperators/numaresourcesoperator'] : [],
    );
  });
});
