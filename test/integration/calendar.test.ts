import { beforeEach, expect, test } from 'vitest';
import { pool } from '../../sandbox/objects/machine-config.ts';
import { windowInThreeDays } from '../../sandbox/objects/window.ts';
import { liveWindow } from '../support/live-window.ts';
import { useSandbox } from '../support/sandbox.ts';

const t = useSandbox({ overlays: ['standalone'] });
const day = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
const window = async (...words) => {
  const result = await t.cli(['window', ...words]);
  return { ...result, said: `${result.stderr} ${result.stdout}`.replace(/\s+/g, ' ') };
};
const annotationsOf = async (object) => (await t.admin.get(object)).metadata.annotations ?? {};
let shop, lab, master;

beforeEach(async () => {
  [shop, lab] = [await liveWindow(t.sandbox, 'shop', 2), await liveWindow(t.sandbox, 'lab', 1)];
  master = pool('master', shop.configs.start, { nodes: 0 });
  await t.admin.apply(master);
  await shop.target('reboot');
});

test('the list shows what protects each pool, and the pools that nothing protects', async () => {
  expect((await window('set', 'shop', windowInThreeDays())).code).toBe(0);
  await lab.annotate({ canary: 'soon' });
  const { said, code } = await window('list');
  expect(code).toBe(0);
  expect(said).toContain('protects 2 of 3 pools. A change reaches pool master at once.');
  expect(said).toMatch(/shop \w+ 22:00-04:00 Europe\/Berlin - - - 2 nodes, reboot \w+ \d+ \w+ 22:00/);
  expect(said).toMatch(
    /lab: The annotation poolwarden.dev\/canary is "soon".*times in the table are in Europe\/Berlin/,
  );
  expect((await window('list', '--all-contexts', '-o', 'json')).json.pools).toMatchObject([
    { name: 'lab', protected: true, problems: [{ reason: 'CanaryUnreadable' }] },
    { name: 'master', protected: false, when: null },
    { name: 'shop', protected: true, waiting: { nodes: 2, cost: 'reboot' }, gate: { heldBy: ['window'] } },
  ]);
});

test('a freeze needs no window and no function, adds to earlier ones, and spares the control plane', async () => {
  expect((await window('freeze', '--all', `${day(-1)}..${day(1)}`)).said).toMatch(
    /2 nodes reboot on .* A freeze causes this wait/,
  );
  await shop.guardIs('closed');
  expect([await shop.isPaused(), await annotationsOf(master)]).toEqual([true, {}]);

  expect((await window('freeze', 'shop', 'master', day(9))).code).toBe(2);
  expect((await annotationsOf(shop.pool))['poolwarden.dev/freeze']).toBe(`${day(-1)}..${day(1)}; ${day(9)}`);
  for (const dates of [day(-5), 'shop']) expect((await window('freeze', 'shop', dates)).code).toBe(2);
});

test('each command that lets nodes go says which, and its dry run changes nothing', async () => {
  await window('set', '--all', 'manual');
  const before = await t.admin.get(shop.pool);
  for (const words of [
    ['set', 'shop', 'daily 00:00-24:00 UTC'],
    ['open', '--all', '--for', '1h'],
    ['remove', 'shop'],
  ])
    expect((await window(...words, '--dry-run')).said).toMatch(
      /dry run.*2 nodes reboot now, for kernelArguments: shop-0, shop-1/,
    );
  expect(await t.admin.get(shop.pool)).toEqual(before);

  expect((await window('open', '--all', '--for', '1h', '-o', 'json')).json.pools.map(({ name }) => name)).toEqual([
    'lab',
    'shop',
  ]);
  await shop.guardIs('open');
  await window('close', '--all');
  await shop.guardIs('closed');
  expect((await window('remove', '--all')).stderr).toContain(
    'Without its window, pool shop goes on. 2 nodes reboot now',
  );
  await shop.guardIs('open');
  expect([await shop.isPaused(), await annotationsOf(shop.pool)]).toEqual([false, {}]);
});

test('retry takes the name of a rule', async () => {
  await shop.annotate({ window: 'manual' });
  const { url } = await t.start('pool-paused');
  const { results } = await t.cli(['retry', 'window', 'shop', '--url', url, '-o', 'json']);
  expect(results.find(({ rule }) => rule === 'window')).toMatchObject({ reason: 'PausedForWindow' });
});
