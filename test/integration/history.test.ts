import { expect, test } from 'vitest';
import { poolWithChanges } from '../../sandbox/objects/window.ts';
import { NodeControllerStandIn } from '../../sandbox/stand-ins/node-controller.ts';
import { watchAudit } from '../support/audit.ts';
import { useSandbox } from '../support/sandbox.ts';

const site = useSandbox({ overlays: ['standalone'] });
const sources = (...names) => names.map((name) => ({ name }));

test('a rollout played through events, with a new process for each, is told whole', async () => {
  const { admin, sandbox, cli } = site;
  const { pool, objects, configs } = poolWithChanges('cnf', 2);
  await admin.apply(...objects);
  await admin.patch(pool, { status: { configuration: { source: sources('00-worker') } } }, 'status');
  const operator = new NodeControllerStandIn(admin, 'cnf');
  /** How often the history was written. */
  async function event() {
    const audit = watchAudit(sandbox);
    const fn = await site.start('pool-paused', { env: { MODE: 'observe' } });
    expect((await fn.notify(pool)).status).toBe(202);
    await sandbox.stopFunctions();
    expect(await audit.writes()).toEqual([]);
    return (await audit.attempts()).filter(({ objectRef }) => objectRef.name?.startsWith('poolwarden-rollouts-'))
      .length;
  }

  const writes = [await event()];
  await admin.patch(pool, {
    spec: { configuration: { name: configs.reboot, source: sources('00-worker', '50-cnf-hugepages') } },
  });
  do writes.push(await event());
  while (await operator.step());
  // At rest; the target; then for each node its start, two phases that are no news, and its end.
  expect(writes).toEqual([0, 1, 1, 0, 0, 1, 1, 0, 0, 1]);
  const events = await site.events();
  expect(events.map(({ reason, message }) => `${reason}: ${message}`).sort()).toEqual([
    `RolloutFinished: The rollout of pool cnf from ${configs.start} to ${configs.reboot} has finished, after 2 nodes.`,
    `RolloutStarted: The rollout of pool cnf from ${configs.start} to ${configs.reboot} has started.`,
  ]);

  const time = expect.stringMatching(/^\d{4}-.*Z$/);
  const times = { startedAt: time, finishedAt: time };
  expect((await cli(['history', '--since', '1h', '-o', 'json'])).json.rollouts).toEqual([
    {
      ...{ pool: 'cnf', from: configs.start, to: configs.reboot, outcome: 'finished', renderedAt: time, ...times },
      release: { from: '4.20.1', to: '4.20.1' },
      soak: null,
      forecast: expect.objectContaining({ reboot: true, causes: ['kernelArguments'] }),
      sources: { added: ['50-cnf-hugepages'], removed: [] },
      nodes: ['cnf-0', 'cnf-1'].map((name) => ({ name, ...times, outcome: 'finished', cost: 'reboot' })),
    },
  ]);
  expect((await cli(['history', 'cnf-1'])).stdout.replace(/\s+/g, ' ')).toMatch(
    /^cnf-1 rebooted on \w+ \d+ \w+ at \d\d:\d\d, and was back after less than a minute, because kernelArguments changed \(MachineConfig 50-cnf-hugepages was added\)\./,
  );
  expect(await cli(['history', 'cnf-9'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no pool or node "cnf-9"'),
  });

  const labels = { 'poolwarden.dev/history': 'true' };
  const others = Object.entries({ newer: '{"version":2}', damaged: '{"version":1' }).map(([name, text]) => ({
    ...{ apiVersion: 'v1', kind: 'ConfigMap', data: { 'entry.json': text } },
    metadata: { name: `poolwarden-rollouts-${name}`, namespace: 'poolwarden', labels },
  }));
  await admin.apply(...others);
  const beside = await cli(['history', '-o', 'json']);
  expect([beside.code, beside.json.rollouts.map((each) => each.pool)]).toEqual([2, ['cnf']]);
  expect(beside.stderr).toMatch(/rollouts-damaged is damaged.*later release.*rollouts-newer/s);
  expect(await cli(['history', 'cnf'])).toMatchObject({ code: 0, stderr: '' });

  await admin.patch(pool, { spec: { configuration: { name: configs.start } } });
  expect((await cli(['pools', 'cnf'])).stdout.replace(/\s+/g, ' ')).toContain(
    "about 2 minutes, for 2 batches. A node takes 1 minute, which is the median of 2 such updates in the pool's history.",
  );
});

test('an empty history is not taken for good news', async () => {
  const { code, json, stderr } = await site.cli(['history', '-o', 'json']);
  expect([code, json]).toEqual([0, { rollouts: [], acts: [] }]);
  expect(stderr).toContain('does not show that no node rebooted');
});
