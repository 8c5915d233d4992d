import { expect, test } from 'vitest';
import { condition, pool } from '../../../sandbox/objects/machine-config.ts';
import { merge } from '../../../test/support/memory.ts';
import { NOW } from '../../../test/support/table.ts';
import { CLOSED, prefixed, shop, windowedPool } from '../../../test/support/window.ts';
import { Pools } from '../../openshift/pools.ts';
import { decide, decideAtCleanup, dueOpeningOf, gateSummaryOf, patchOf } from '../decision.ts';
import { NO_IMAGE } from '../facts.ts';
import { describeWait } from '../words.ts';

/** The time that many minutes from now. */
const at = (minutes) => new Date(Date.parse(NOW) + minutes * 60_000).toISOString().replace('.000', '');
const TARGET = shop.configs.reboot;
const ALL = `${at(29)} ${TARGET}`;
const SIGN = { kind: 'not-ready', node: 'shop-0', subject: '', lasts: false };
const seen = { since: at(-300), node: null, healthySince: null, seenAt: at(-1), signs: [] };
const soaking = { stage: 'soaking', node: 'shop-0', healthySince: at(-10) };
const rolling = { stage: 'rolling', node: 'shop-0' };

/** A reboot is pending in pool shop. Pool lab finished two hours ago, and was seen healthy a minute ago. */
function factsOf({ has, soak, lab = {}, ofLab = {}, ...facts }) {
  const own = windowedPool('reboot', { window: null, 'starts-until': null, ...has });
  const theirs = { ...seen, target: 'rendered-lab-1', stage: 'finished', healthySince: at(-120), ...ofLab };
  const annotated = { metadata: { annotations: prefixed({ soak: JSON.stringify(theirs) }) } };
  const pools = [own, merge(merge(pool('lab', 'rendered-lab-1'), annotated), lab)].map((is) => Pools.schema.parse(is));
  return {
    ...{ pool: pools[0], pools, work: 'disruptive', harmlessFrom: [], image: NO_IMAGE, release: '4.20.1' },
    ...{ hasGuard: true, soak: { ...seen, target: TARGET, stage: 'waiting', node: 'shop-0', ...soak }, ...facts },
  };
}
const canary = (soak = {}, has = {}) => ({ has: { canary: '30m', ...has }, soak });
const after = (more = {}, time = '1h') => ({ has: { after: `lab ${time}` }, soak: rolling, ...more });

test.each([
  ['a new target admits only its canary', canary(), ['canary'], null, `${ALL} shop-0`],
  ['it admits nobody if no node can start', canary({ node: null }), ['canary'], null, null],
  ['it admits nobody before the first look', canary({ seenAt: null }), ['canary'], null, null],
  ['a canary that updates admits nobody', canary({ stage: 'updating' }), ['canary'], null, null],
  ['a soak has an end', canary(soaking), ['canary'], at(20), null],
  [
    'the rest wait for an opening',
    canary(soaking, { window: CLOSED }),
    ['window', 'canary'],
    '2026-06-06T20:00:00Z',
    null,
  ],
  [
    'a soak can outlast its window',
    canary(soaking, { window: 'Mon 00:00-12:10 UTC' }),
    ['canary'],
    '2026-06-08T00:00:00Z',
    null,
  ],
  ['after the soak, every node is admitted', canary(rolling), [], null, ALL],
  ['a sign takes the permit away', canary({ ...rolling, signs: [SIGN] }), ['canary'], null, null],
  ['so does a look that is 30 minutes old', canary({ ...rolling, seenAt: at(-30) }), ['canary'], null, null],
  ['so does health that cannot be read', canary({ ...rolling, unreadable: 'x' }), ['canary'], null, null],
  ['so does a stop', canary(rolling, { stopped: '' }), ['stop'], null, null],
  ['a time that cannot be read admits nobody', canary({}, { canary: 'soon' }), ['canary'], null, null],
  ['nothing pending needs no permit', { ...canary(rolling), work: 'none' }, [], null, null],
  ['a target that every node has run needs no canary', canary({ isProven: true }), [], null, ALL],
  ['nor does one whose soak a person skips', canary(soaking, { 'skip-soak': TARGET }), [], null, ALL],
  ['that holds for no other target', canary(soaking, { 'skip-soak': shop.configs.both }), ['canary'], at(20), null],

  ['a pool goes on when the first has soaked', after(), [], null, ALL],
  ['it waits while the first soaks', after({}, '3h'), ['after'], at(60), null],
  [
    'it waits for a soak that was not seen to its end',
    after({ ofLab: { seenAt: at(-20) } }, '110m'),
    ['after'],
    at(-10),
    null,
  ],
  ['it waits if the first was not seen lately', after({ ofLab: { seenAt: at(-30) } }), ['after'], null, null],
  ['it waits if the health of the first cannot be read', after({ ofLab: { unreadable: 'x' } }), ['after'], null, null],
  [
    'a target that every node has run waits for no pool',
    after({ soak: { ...rolling, isProven: true } }, '3h'),
    [],
    null,
    ALL,
  ],
  ['a soak that is over needs no look', after({ ofLab: { stage: 'over', seenAt: null } }), [], null, ALL],
  ['it waits while the first still rolls', after({ ofLab: { stage: 'rolling' } }), ['after'], null, null],
  ['it waits while the first shows a sign', after({ ofLab: { signs: [SIGN] } }), ['after'], null, null],
  ['it waits if the soak is of an older target', after({ ofLab: { target: 'old' } }), ['after'], null, null],
  [
    'it waits while the first is stopped',
    after({ lab: { metadata: { annotations: prefixed({ stopped: '' }) } } }),
    ['after'],
    null,
    null,
  ],
  [
    'it waits while the first has a change pending',
    after({ lab: pool('lab', 'rendered-lab-0', { to: 'rendered-lab-1' }) }),
    ['after'],
    null,
    null,
  ],
  [
    'it waits while the first cannot be rendered',
    after({ lab: { status: { conditions: [condition('Updated', true), condition('RenderDegraded', true)] } } }),
    ['after'],
    null,
    null,
  ],
  [
    'it waits until its own target is two minutes old',
    after({ soak: { ...rolling, since: at(-1) } }),
    ['after'],
    at(1),
    null,
  ],
])('%s', (_, state, heldBy, startsAt, permit) => {
  const decision = decide(factsOf(state), new Date(NOW));
  expect([gateSummaryOf(decision), decision.annotations['poolwarden.dev/admits']]).toEqual([
    { heldBy, startsAt },
    permit,
  ]);
});

test.each([
  ['before it opens', '3h', {}, '2026-06-01T22:00:00Z', 'on Mon 1 Jun, from 22:00 UTC.'],
  ['while it is open', '13h', {}, '2026-06-01T23:00:00Z', 'on Mon 1 Jun, from 23:00 UTC.'],
  ['after it has closed', '24h', {}, '2026-06-08T22:00:00Z', 'on Mon 8 Jun, from 22:00 UTC.'],
  [
    'at an unknown time',
    '3h',
    { stage: 'rolling' },
    '2026-06-01T22:00:00Z',
    'on Mon 1 Jun, from 22:00 UTC, if pool lab has finished and soaked by then.',
  ],
])('reboots are announced for the right opening if the first pool has soaked %s', (_, time, ofLab, due, words) => {
  const has = { after: `lab ${time}`, window: 'Mon 22:00-04:00 UTC' };
  const decision = decide(factsOf({ has, soak: rolling, ofLab, waiting: { count: 2 } }), new Date(NOW));
  expect(dueOpeningOf(decision)).toBe(due);
  expect(describeWait(decision, decision.window)).toBe(`In pool shop, 2 nodes may reboot ${words}`);
});

test('a permit is not renewed for a pool whose ignore is mistyped', () => {
  const decision = decide(factsOf(canary(rolling, { ignore: 'yes', admits: `${at(5)} ${TARGET}` })), new Date(NOW));
  expect(patchOf(decision)).toEqual({ metadata: { annotations: {} } });
});

test.each([
  ['disruptive', true],
  ['harmless', true],
  ['none', undefined],
])('at cleanup, a pool with a canary and %s work gets paused: %s', (work, paused) => {
  expect(patchOf(decideAtCleanup(factsOf({ ...canary(), work }), new Date(NOW))).spec?.paused).toBe(paused);
});
