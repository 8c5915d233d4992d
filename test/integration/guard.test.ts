import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { policiesInForce } from '../../sandbox/install.ts';
import { mcoAnnotations } from '../../sandbox/objects/machine-config.ts';
import { inSeconds, liveWindow } from '../support/live-window.ts';
import { useSandbox } from '../support/sandbox.ts';
import { prefixed } from '../support/window.ts';

// The guard alone, with no function. An error in one of its expressions lets a write pass, and is not logged. A copy with
// `failurePolicy: Fail` turns such an error into a refusal with other words, which fails these tests.

const t = useSandbox({ overlays: ['standalone'] });
const guard = {
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingAdmissionPolicy',
  metadata: { name: 'poolwarden-window-guard' },
};
const within = (minutes) => inSeconds(minutes * 60).replace('.000', '');
let shop, witness;

/** What the guard says to this write of the node controller, or to its start of a reboot. */
function answerTo(annotations = { desiredConfig: shop.configs.reboot }) {
  const body = { metadata: { annotations: mcoAnnotations(annotations) } };
  const call = { body, contentType: 'application/merge-patch+json' };
  return shop.account.api.call('PATCH', '/api/v1/nodes/shop-0?dryRun=All', call).then(
    () => 'passes',
    ({ message }) => /(?<=ool shop is )(closed|stopped)|not yet/.exec(message)?.[0] ?? message,
  );
}

/** Gives the pool exactly these annotations. The guard has them once it has seen a later change of another pool. */
async function poolHas(annotations) {
  await t.admin.annotate(shop.pool, null);
  await t.admin.annotate(shop.pool, prefixed(annotations));
  const wasRefused = await witness.isRefused();
  await witness.annotate({ stopped: wasRefused ? null : 'x' });
  await witness.guardIs(wasRefused ? 'open' : 'closed');
}

describe.each(['Ignore', 'Fail'])('with failurePolicy %s', (failurePolicy) => {
  beforeAll(async () => {
    await t.admin.patch(guard, { spec: { failurePolicy } });
    await policiesInForce(t.admin);
  });
  beforeEach(async () => {
    shop = await liveWindow(t.sandbox, 'shop', 1);
    witness = await liveWindow(t.sandbox, 'witness', 1);
    await witness.annotate({ stopped: 'x' });
    await witness.guardIs('closed');
  });

  test("a person's annotation closes a pool, and only a well-formed permit opens it", async () => {
    const { start, harmless, reboot } = shop.configs;
    const window = 'manual';
    const oddTimes = ['', 'never', '9', '2099-01-01', '2099-01-01T00:00:00+01:00', `${within(9)}\n`, ` ${within(9)}`];
    for (const [annotations, answer] of [
      [{}, 'passes'],
      [{ 'starts-until': '1970-01-01T00:00:00Z' }, 'passes'],
      [{ window }, 'closed'],
      [{ window: '' }, 'closed'],
      [{ freeze: '2020-01-01' }, 'closed'],
      [{ window, 'open-until': within(9) }, 'closed'],
      [{ window, 'starts-until': within(1) }, 'passes'],
      [{ window, 'starts-until': within(-1) }, 'closed'],
      ...oddTimes.map((time) => [{ window, 'starts-until': time }, 'closed']),
      // Times are compared as text, so an impossible one raises no error. Only who may open the window can forge it.
      [{ window, 'starts-until': '2099-13-45T99:99:99Z' }, 'passes'],
      [{ window, 'starts-until': '2001-13-45T99:99:99Z' }, 'closed'],
      [{ window, passing: reboot, 'passing-from': `${harmless} ${start}` }, 'passes'],
      [{ window, passing: reboot, 'passing-from': harmless }, 'closed'],
      [{ window, passing: reboot, 'passing-from': `${start}x .*` }, 'closed'],
      [{ window, passing: reboot }, 'closed'],
      [{ window, passing: harmless, 'passing-from': start }, 'closed'],
      [{ window, ignore: 'TRUE' }, 'passes'],
      [{ window, ignore: 'yes' }, 'closed'],
      [{ stopped: '' }, 'stopped'],
      [{ stopped: 'false', ignore: 'true' }, 'stopped'],
      [{ stopped: '\'"\n', window, 'starts-until': within(9), passing: reboot, 'passing-from': start }, 'stopped'],
    ]) {
      await poolHas(annotations);
      expect(await answerTo(), JSON.stringify(annotations)).toBe(answer);
    }
  });

  test('a pool with a canary admits only the node and the target of a permit that has not ended', async () => {
    const { harmless, reboot } = shop.configs;
    const canary = '30m';
    const until = within(9);
    const odd = [
      ...['', ' ', until, `${until} `, reboot, `never ${reboot}`, `9 ${reboot}`, `${reboot} ${until}`],
      ...[` ${until} ${reboot}`, `${until}  ${reboot}`, `${until}\t${reboot}`, `${until} ${reboot}\n`],
      ...[`${within(-1)} ${reboot}`, `${until} ${harmless}`, `${until} .*`, `${until} ${reboot}@`],
      ...['', 'shop-1', 'shop-00', 'shop', 'SHOP-0', '*'].map((node) => `${until} ${reboot} ${node}`),
      `${until} shop-0 ${reboot}`,
      ' '.repeat(100_000),
    ];
    for (const [annotations, answer] of [
      [{ admits: 'x' }, 'passes'],
      [{ canary: '' }, 'not yet'],
      [{ after: 'lab' }, 'not yet'],
      [{ canary, 'skip-soak': reboot }, 'not yet'],
      [{ canary, admits: `${until} ${reboot}` }, 'passes'],
      [{ after: 'lab', admits: `${until} ${reboot} shop-0` }, 'passes'],
      ...odd.map((admits) => [{ canary, admits }, 'not yet']),
      [{ canary, ignore: 'true' }, 'passes'],
      [{ canary, admits: `${until} ${reboot}`, stopped: 'x' }, 'stopped'],
      [{ canary, admits: `${until} ${reboot}`, window: 'manual' }, 'closed'],
      [{ canary, window: 'manual', 'starts-until': until }, 'not yet'],
    ]) {
      await poolHas(annotations);
      expect(await answerTo(), JSON.stringify(annotations).slice(0, 200)).toBe(answer);
    }

    await poolHas({ canary, admits: `${until} ${reboot}@repo@sha256:1 shop-0` });
    const images = ['repo@sha256:1', 'repo@sha256:2', null];
    const answers = images.map((desiredImage) => answerTo({ desiredConfig: reboot, desiredImage }));
    expect(await Promise.all(answers)).toEqual(['passes', 'not yet', 'not yet']);
  });

  test('a write that starts no node of the pool passes, even during a stop', async () => {
    await poolHas({ stopped: 'x', window: 'manual' });
    for (const annotations of [
      { state: 'Working' },
      { desiredConfig: shop.configs.start },
      { desiredConfig: `rendered-shop-2-${'f'.repeat(32)}` },
      { desiredConfig: '(' },
      { desiredConfig: null },
    ])
      expect(await answerTo(annotations), JSON.stringify(annotations)).toBe('passes');
    await t.admin.annotate(shop.nodes[0], null);
    expect(await answerTo()).toBe('passes');
  });

  test('only a stop holds the control plane', async () => {
    const labels = { 'operator.machineconfiguration.openshift.io/required-for-upgrade': '' };
    await t.admin.patch(shop.pool, { metadata: { labels } });
    await poolHas({ window: 'manual' });
    expect(await answerTo()).toBe('passes');
    await poolHas({ stopped: 'x' });
    expect(await answerTo()).toBe('stopped');
  });

  test('a node leaves image mode only while over ten minutes are left, and no new image is harmless', async () => {
    const { start } = shop.configs;
    await t.admin.annotate(shop.nodes[0], mcoAnnotations({ desiredImage: 'old' }));
    for (const [annotations, ...answers] of [
      [{ 'starts-until': within(12) }, 'passes', 'passes'],
      [{ 'starts-until': within(8) }, 'closed', 'passes'],
      [{ passing: start, 'passing-from': start }, 'closed', 'closed'],
    ]) {
      await poolHas({ window: 'manual', ...annotations });
      expect([await answerTo({ desiredImage: null }), await answerTo({ desiredImage: 'new' })]).toEqual(answers);
    }
  });

  test('a node whose stamps are old, odd or missing does not pass after the end', async () => {
    await t.admin.annotate(shop.nodes[0], mcoAnnotations({ desiredImage: 'old' }));
    await poolHas({ window: 'manual', 'starts-until': within(-1) });
    const { managedFields } = (await t.admin.get(shop.nodes[0])).metadata;
    for (const time of [within(-5), '9999-12-31T23:59:59Z', null]) {
      await t.admin.patch(shop.nodes[0], {
        metadata: { managedFields: managedFields.map((entry) => ({ ...entry, time })) },
      });
      expect([await answerTo(), await answerTo({ desiredImage: null })], time).toEqual(['closed', 'closed']);
    }
    await t.admin.patch(shop.nodes[0], { metadata: { managedFields: [{}] } });
    expect(await answerTo()).toBe('closed');
  });
});
