import { describe, expect, test } from 'vitest';
import { pool } from '../../sandbox/objects/machine-config.ts';
import { windowInThreeDays } from '../../sandbox/objects/window.ts';
import { waitFor } from '../../sandbox/processes.ts';
import { inSeconds, liveWindow } from '../support/live-window.ts';
import { useSandbox } from '../support/sandbox.ts';
import { createSite } from '../support/site.ts';
import { prefixed } from '../support/window.ts';

const REASON = 'INC42: nodes lose their GPUs';
const STOPPED = 'poolwarden.dev/stopped';

/** Runs a command that must exit with `code`, and gives all that it printed as one line. */
const speaker =
  (t) =>
  async (words, code = 0) => {
    const answer = await t.cli(words);
    const text = answer.stdout + answer.stderr;
    expect(answer.code, text).toBe(code);
    return text.replace(/\s+/g, ' ').trim();
  };

describe('with Poolwarden installed', () => {
  const t = useSandbox({ overlays: ['standalone'] });
  const said = speaker(t);
  const eventsOf = async (reason) =>
    (await t.events()).filter((event) => event.reason === reason).map(({ message }) => message);

  async function rolling(name = 'shop') {
    const shop = await liveWindow(t.sandbox, name, 3);
    await shop.target('reboot');
    await shop.operator.step();
    return shop;
  }

  test('a stop outlasts a look that has begun, an unpause, a window and ignore, until a person resumes', async () => {
    const [shop, fn] = [await rolling(), await t.start('pool-paused')];
    await t.admin.patch(shop.pool, { spec: { maxUnavailable: 3 } });
    // The controller has read the unpaused pool, and picks its nodes after the command has returned.
    await shop.operator.step(async () =>
      expect(await said(['stop', 'shop', '--reason', REASON])).toBe(
        'Pool shop is stopped. Node shop-0 has already started, and will finish.',
      ),
    );
    expect(shop.operator.refusals).toBeGreaterThan(0);
    const open = { window: windowInThreeDays(), 'open-until': inSeconds(600) };
    for (const annotations of [{}, open, { ignore: 'true' }]) {
      await shop.annotate(annotations);
      await shop.setPaused(false);
      await shop.operator.settle();
      await fn.sweep();
      expect([await shop.sentTo('reboot'), await shop.isPaused()]).toEqual([1, !annotations.ignore]);
    }

    await said(['stop', 'shop']);
    expect(await shop.annotations()).toMatchObject({ [STOPPED]: REASON });
    expect(await said(['resume', 'shop', '--dry-run'])).toMatch(/2 nodes reboot now, for kernelArg.*: shop-1, shop-2/);
    expect(await shop.isPaused()).toBe(true);
    expect(await said(['resume', 'shop'])).toMatch(/^Pool shop is resumed\. 2 nodes reboot now/);
    await shop.guardIs('open');
    await shop.operator.settle();
    expect(await shop.sentTo('reboot')).toBe(3);
    expect(await said(['resume', 'shop'])).toBe('Pool shop is not stopped.');
  });

  test.each([
    ['a pool', 'shop', {}],
    ['a pool with a window', 'shop', { window: 'manual' }],
    ['a pool whose window cannot be read', 'shop', { window: 'soon' }],
    ['an ignored pool', 'shop', { ignore: 'true' }],
    ['an ignored pool with a window', 'shop', { ignore: 'true', window: 'manual' }],
    ['the control plane', 'master', {}],
  ])('pools and status show the stop of %s, with its reason and since when', async (_, name, annotations) => {
    const [shop, fn] = [await rolling(name), await t.start('pool-paused')];
    await shop.annotate(annotations);
    await said(['stop', name, '--reason', REASON]);
    await fn.sweep();
    const words = new RegExp(`Pool ${name} is stopped, at least since \\w+ \\d+ \\w+, \\d\\d:\\d\\d UTC: ${REASON}\\.`);
    const code = Number(annotations.window === 'soon');
    const ofPools = await said(['pools', name], code);
    expect(ofPools).toMatch(new RegExp(`^Pool ${name} is stopped.* ${words.source}`));
    expect(await said(['status'], code)).toMatch(words);
    const [shown] = (await t.cli(['pools', '-o', 'json'])).json.pools;
    expect(shown).toMatchObject({ stopped: { reason: REASON }, nodes: { left: 3, waiting: 2 } });
    expect(shown.gate).toEqual({ heldBy: expect.arrayContaining(['stop']), startsAt: null });
  });

  test('the control plane is stopped and resumed by the command, and no function pauses it', async () => {
    const [master, fn] = [await rolling('master'), await t.start('pool-paused')];
    expect(await said(['stop', '--all'])).toContain('machine-config becomes Degraded');
    await fn.sweep();
    expect([await master.isPaused(), await master.isRefused()]).toEqual([true, true]);
    await said(['resume', '--all']);
    expect(await master.isPaused()).toBe(false);

    await master.annotate({ stopped: '' });
    await master.guardIs('closed');
    await fn.sweep();
    await master.operator.settle();
    expect([await master.isPaused(), await master.sentTo('reboot')]).toEqual([false, 1]);
  });

  test("resume keeps someone else's pause and a closed window, and says so", async () => {
    const [shop, lab] = [await rolling(), await rolling('lab')];
    await shop.setPaused(true);
    await lab.annotate({ window: windowInThreeDays() });
    await said(['stop', '--all']);
    expect(await said(['window', 'open', 'lab', '--for', '1h', '--dry-run'])).toContain('No node starts yet.');
    const text = await said(['resume', '--all']);
    expect(text).toMatch(/Pool lab is resumed\. In pool lab, 2 nodes reboot on .* from 22:00/);
    expect(text).toContain('Pool shop is resumed. No node starts yet. The pool is paused until someone unpauses it.');
    expect([await shop.isPaused(), await lab.isPaused()]).toEqual([true, true]);
    expect(await said(['resume', '--all'])).toBe('No pool is stopped.');
  });

  test('the history and the Events keep who stopped, resumed and opened, and why', async () => {
    const [shop, fn] = [await rolling(), await t.start('pool-paused')];
    await shop.annotate({ window: 'manual' });
    for (const words of [
      ['stop', 'shop', '--reason', REASON],
      ['resume', 'shop', '--reason', 'reverted'],
      ['window', 'open', 'shop', '--for', '1h', '--reason', 'CHG7'],
    ]) {
      await said(words);
      await fn.sweep();
    }
    await shop.annotate({ stopped: 'by hand' });
    await fn.sweep();
    await fn.sweep();

    expect((await t.cli(['history', 'shop', '-o', 'json'])).json.acts).toMatchObject([
      { action: 'stopped', by: null, reason: 'by hand' },
      { action: 'opened', by: 'admin', reason: 'CHG7', until: expect.any(String) },
      { action: 'resumed', by: 'admin', reason: 'reverted' },
      { action: 'stopped', by: 'admin', reason: REASON },
    ]);
    expect(await said(['history', 'shop'])).toMatch(/User admin resumed pool shop on .*The reason was: reverted\./);
    expect((await eventsOf('PoolStopped')).sort()).toEqual([
      'The field manager admin stopped pool shop: by hand',
      `User admin stopped pool shop. The reason was: ${REASON}.`,
    ]);
    expect(await eventsOf('PoolResumed')).toEqual([expect.stringMatching(/^User admin resumed.*: reverted\. /)]);
    expect(await eventsOf('WindowOpened')).toEqual([
      expect.stringMatching(/^User admin opened.*CHG7\. 2 nodes reboot/),
    ]);
  });

  test('the annotation alone stops a pool, and removing it resumes the pool', async () => {
    const [shop, fn] = [await rolling(), await t.start('pool-paused')];
    await shop.annotate({ stopped: 'false' });
    await shop.guardIs('closed');
    await fn.notify(shop.pool);
    expect(await shop.isPaused()).toBe(true);
    await shop.annotate({ stopped: null });
    await fn.notify(shop.pool);
    await shop.guardIs('open');
    expect(await shop.isPaused()).toBe(false);
  });

  test.each(['pool-paused', 'os-build'])('the account of %s may add a stop, and never end one', async (name) => {
    const [shop, account] = [await rolling(), await t.as(`poolwarden-${name}`)];
    const annotations = prefixed({ stopped: REASON, hold: '{"target":"","release":""}' });
    await account.patch(shop.pool, { metadata: { annotations }, spec: { paused: true } });
    for (const patch of [
      { metadata: { annotations: { [STOPPED]: null } } },
      { metadata: { annotations: { [STOPPED]: 'another reason' } } },
      { metadata: { annotations: prefixed({ stopped: null, hold: null }) }, spec: { paused: false } },
      { spec: { paused: false } },
      { spec: { paused: null } },
    ])
      await expect(account.patch(shop.pool, patch), JSON.stringify(patch)).rejects.toThrow(/Poolwarden may not/);
  });

  test("a person's oc patch on top of our pause is refused, and no other write is", async () => {
    const [shop, fn] = [await rolling(), await t.start('pool-paused')];
    const { run } = createSite(t.sandbox, '');
    const patch = (body) => run(`oc patch machineconfigpool shop --type merge -p '${JSON.stringify(body)}'`);
    const pause = () => patch({ spec: { paused: true } });
    await shop.annotate({ window: 'manual' });
    await fn.notify(shop.pool);
    await expect(pause()).rejects.toThrow('To keep it paused: poolwarden stop shop');
    await patch({ spec: { maxUnavailable: 2 } });
    await run('oc label machineconfigpool shop a=b && oc label --overwrite machineconfigpool shop a=b');

    await said(['stop', 'shop']);
    expect(await pause()).toContain('no change');
    await shop.annotate({ stopped: null, hold: '{"target":"a","release":"4.20.1","yielded":true}' });
    expect(await pause()).toContain('no change');
    await shop.annotate({ hold: null });
    expect(await pause()).toContain('no change');
  });

  test('pools says when a manifest applies the pause', async () => {
    const shop = await rolling();
    await shop.annotate({ window: 'manual' });
    const { apiVersion, kind } = shop.pool;
    const reasons = async () =>
      (await t.cli(['pools', '-o', 'json'])).json.pools[0].warnings.map(({ reason }) => reason);
    const { run } = createSite(t.sandbox, '');
    await t.admin.patch(shop.pool, { spec: { paused: null } });
    expect(await reasons()).not.toContain('PauseApplied');
    const manifest = JSON.stringify({ apiVersion, kind, metadata: { name: 'shop' }, spec: { paused: false } });
    await run(`echo '${manifest}' | oc apply --server-side --field-manager argocd-controller -f -`);
    expect(await reasons()).toContain('PauseApplied');
  });

  test('of twenty pools, one that cannot be written and one that does not exist keep no other from its stop', async () => {
    const pools = Array.from({ length: 20 }, (_, n) => pool(`p${n}`, `rendered-p${n}-1`));
    await t.admin.apply(...pools);
    const head = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name: 'locked' } };
    const rule = { apiGroups: ['*'], apiVersions: ['*'], resources: ['machineconfigpools'], operations: ['UPDATE'] };
    const validations = [{ expression: "object.metadata.name != 'p7'", message: 'It is locked' }];
    await t.admin.apply(
      {
        ...head,
        kind: 'ValidatingAdmissionPolicy',
        spec: { matchConstraints: { resourceRules: [rule] }, validations },
      },
      {
        ...head,
        kind: 'ValidatingAdmissionPolicyBinding',
        spec: { policyName: 'locked', validationActions: ['Deny'] },
      },
    );
    await waitFor('the lock', () =>
      t.admin.patch(pools[7], {}).then(
        () => false,
        () => true,
      ),
    );
    expect(await said(['stop', '--all'], 2)).toMatch(/^19 pools are stopped\..*Pool p7 is NOT stopped\..*It is locked/);
    const running = (await t.admin.list(pools[0])).filter(
      ({ spec, metadata }) => !spec.paused || !metadata.annotations?.[STOPPED],
    );
    expect(running.map(({ metadata }) => metadata.name)).toEqual(['p7']);
    expect(await t.cli(['stop', 'p77', 'p1', '--reason', REASON, '-o', 'json'])).toMatchObject({
      code: 2,
      json: {
        pools: [{ name: 'p1', stopped: { reason: REASON }, started: [] }],
        guarded: true,
        errors: [{ pool: 'p77', reason: 'NoSuchPool' }],
      },
    });
    for (const words of [['stop'], ['stop', 'p1', '--all']]) expect(await said(words, 2)).toContain('or give --all');
  });
});

describe('with nothing installed', () => {
  const t = useSandbox();
  const said = speaker(t);

  test('a stop says that it is only a pause, and resume ends it', async () => {
    const shop = await liveWindow(t.sandbox, 'shop', 3);
    await shop.target('reboot');
    const text = await said(['stop', 'shop']);
    expect(text).toMatch(/^Pool shop is stopped\. This is only a pause, .* can lift the pause\.$/);
    await shop.operator.settle();
    expect(await shop.sentTo('reboot')).toBe(0);
    expect((await t.cli(['resume', 'shop', '-o', 'json'])).json.pools).toMatchObject([
      { resumed: true, gate: { heldBy: [] }, waiting: ['shop-0', 'shop-1', 'shop-2'], forecast: { reboot: true } },
    ]);
    await shop.operator.settle();
    expect([await shop.sentTo('reboot'), await shop.annotations()]).toEqual([3, {}]);
  });
});
