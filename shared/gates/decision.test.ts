import { expect, test } from 'vitest';
import { merge } from '../../test/support/memory.ts';
import { NOW } from '../../test/support/table.ts';
import { CLOSED, LONG_AGO, marker, OPEN, prefixed, shop, windowedPool } from '../../test/support/window.ts';
import { Pools } from '../openshift/pools.ts';
import { decide, decideAtCleanup, gateSummaryOf, isHeld, patchOf } from './decision.ts';
import { NO_IMAGE } from './facts.ts';

const SATURDAY = '2026-06-06T20:00:00Z';
const END = '2026-06-01T13:00:00Z';
const MARKER = marker('reboot');
const YIELDED = MARKER.replace('}', ',"yielded":true}');
const NO_WINDOW = { window: null, 'starts-until': null };
const OPENED = { window: OPEN, 'starts-until': END };
const SRIOV = { 'sriovnetwork.openshift.io/state': 'Paused' };
const OF_STOP = '{"target":"","release":""}';
const everything = { 'f:spec': { 'f:paused': {} }, 'f:metadata': { 'f:annotations': { 'f:poolwarden.dev/hold': {} } } };
const restored = { metadata: { managedFields: [{ manager: 'velero', fieldsV1: everything }] }, spec: { paused: true } };
const coOwned = {
  metadata: { managedFields: ['poolwarden', 'argocd'].map((manager) => ({ manager, fieldsV1: everything })) },
};
const image = (state, asksForPause = true) => ({ state, asksForPause, isPending: true });

/** A reboot is pending, and the window is closed. `by` is the field manager that has paused the pool. */
function factsOf({ has = {}, by, pool = {}, ...facts }) {
  const hold = by === 'poolwarden' ? { hold: MARKER } : {};
  const object = merge(windowedPool('reboot', { ...hold, ...has }, { paused: !!by, manager: by }), pool);
  return {
    ...{ pool: Pools.schema.parse(object), work: 'disruptive', harmlessFrom: ['a', 'b'], image: NO_IMAGE },
    ...{ release: '4.20.1', isNewMinorRelease: false, hasGuard: true, ...facts },
  };
}
const ours = { by: 'poolwarden' };
const patch = (annotations = {}, paused?) => ({
  metadata: { annotations: prefixed(annotations) },
  ...(paused !== undefined && { spec: { paused } }),
});
const [NOTHING, PAUSES, UNPAUSES] = [patch(), patch({ hold: MARKER }, true), patch({ hold: null }, false)];

test.each([
  ['a closed window pauses the pool until it opens', {}, ['window'], SATURDAY, PAUSES],
  ['a closed window with nothing to hold pauses nothing', { work: 'none' }, ['window'], SATURDAY, NOTHING],
  [
    'a harmless change passes',
    { work: 'harmless' },
    [],
    null,
    patch({ passing: shop.configs.reboot, 'passing-from': 'a b' }),
  ],
  [
    'a mistyped freeze holds a harmless change too',
    { work: 'harmless', has: { freze: '2026-06-01' } },
    ['window'],
    null,
    PAUSES,
  ],
  ['an open window ends our pause', { ...ours, has: OPENED }, [], null, UNPAUSES],
  ['a window without an opening has no time', { ...ours, has: { window: 'manual' } }, ['window'], null, NOTHING],
  ["someone else's pause is not claimed, and has no end", { by: 'oc' }, ['window', 'pause'], null, NOTHING],
  [
    "someone else's pause is not lifted, even under our marker",
    { by: 'oc', has: { ...OPENED, hold: MARKER } },
    ['pause'],
    null,
    patch({ hold: null }),
  ],
  [
    'the marker follows a new target',
    { ...ours, has: { hold: marker('both') } },
    ['window'],
    SATURDAY,
    patch({ hold: MARKER }),
  ],
  ['a window pauses a pool again that someone has unpaused', { has: { hold: YIELDED } }, ['window'], SATURDAY, PAUSES],
  ['no pause begins without its target', { release: null }, ['window'], SATURDAY, NOTHING],
  ['without the guard there is no window', { hasGuard: false, has: { 'starts-until': null } }, [], null, NOTHING],
  ['our pause stays when the guard is gone', { ...ours, hasGuard: false }, ['window'], null, NOTHING],
  ['an ignored pool has no window', { has: { ignore: 'True' } }, [], null, NOTHING],
  ['a mistyped ignore stops the opening', { has: { window: OPEN, ignor: 'true' } }, ['window'], null, NOTHING],
  ['a mistyped ignore leaves the guard as open as it was told', { has: { ...OPENED, ignore: '1' } }, [], null, NOTHING],
  [
    'with a mistyped ignore, the guard hears of no harmless change',
    { work: 'harmless', has: { ignore: '1' } },
    ['window'],
    null,
    NOTHING,
  ],
  [
    'a pool that has lost its managedFields stays closed',
    { has: OPENED, pool: { metadata: { managedFields: [] } } },
    ['window'],
    null,
    NOTHING,
  ],
  [
    'the control plane is never paused',
    { has: NO_WINDOW, pool: { metadata: { name: 'master' } }, image: image('building') },
    ['image'],
    null,
    NOTHING,
  ],
  [
    'an image that is being built pauses the pool',
    { has: NO_WINDOW, image: image('building') },
    ['image'],
    null,
    PAUSES,
  ],
  ['it does not without consent', { has: NO_WINDOW, image: image('building', false) }, ['image'], null, NOTHING],
  ['an image that is only reused needs no pause', { has: NO_WINDOW, image: image('reused') }, ['image'], null, NOTHING],
  ['an unknown image begins no pause', { has: NO_WINDOW, image: image('unknown') }, [], null, NOTHING],
  ['an unknown image keeps our pause', { ...ours, has: NO_WINDOW, image: image('unknown') }, ['image'], null, NOTHING],
  ['a ready image ends it', { ...ours, has: NO_WINDOW, image: image('ready') }, [], null, UNPAUSES],
  [
    'the wait for an image gives way to someone who unpauses the pool',
    { has: { ...NO_WINDOW, hold: MARKER }, image: image('building') },
    ['image'],
    null,
    patch({ hold: YIELDED }),
  ],
  ['it gives way once', { has: { ...NO_WINDOW, hold: YIELDED }, image: image('building') }, ['image'], null, NOTHING],
  [
    'a window and an image have no common time',
    { ...ours, image: image('building') },
    ['window', 'image'],
    null,
    NOTHING,
  ],
  ['the SR-IOV operator keeps our pause', { ...ours, has: { ...OPENED, ...SRIOV } }, ['sriov'], null, NOTHING],
  ['the SR-IOV operator begins none', { has: { ...OPENED, ...SRIOV } }, [], null, NOTHING],
  [
    'a new release keeps the pause for an image',
    { ...ours, has: NO_WINDOW, release: '4.20.2' },
    ['release'],
    null,
    NOTHING,
  ],
  ['a window goes on to a patch release', { ...ours, has: OPENED, release: '4.20.2' }, [], null, UNPAUSES],
  [
    'a new minor release keeps the window closed, and the old release in the marker',
    { ...ours, has: { ...OPENED, hold: marker('both') }, release: '4.21.0', isNewMinorRelease: true },
    ['window', 'release'],
    null,
    patch({ 'starts-until': LONG_AGO, hold: MARKER }),
  ],
  [
    "after someone else's pause, a new minor release is theirs to decide",
    { by: 'oc', has: OPENED, isNewMinorRelease: true },
    ['pause'],
    null,
    NOTHING,
  ],
  [
    'removing the window does not end the wait for a person',
    { ...ours, has: { window: null }, isNewMinorRelease: true },
    ['release'],
    null,
    patch({ 'starts-until': null }),
  ],
  [
    'a marker that cannot be read strands the pause',
    { ...ours, has: { ...OPENED, hold: '{' } },
    ['pause'],
    null,
    NOTHING,
  ],
  [
    'so does a new target that does not exist',
    { ...ours, has: { ...NO_WINDOW, hold: marker('both') }, release: null },
    ['pause'],
    null,
    NOTHING,
  ],
  [
    'so does a mistyped consent',
    { ...ours, has: { ...NO_WINDOW, 'hold-until-image-ready': 'yes' } },
    ['pause'],
    null,
    NOTHING,
  ],
  [
    'a pause that was restored from a backup is stranded',
    { has: { ...OPENED, hold: MARKER }, pool: restored },
    ['pause'],
    null,
    NOTHING,
  ],
  [
    'a freeze alone holds until its end',
    { has: { window: null, freeze: '2026-06-01' } },
    ['window'],
    '2026-06-02T00:00:00Z',
    PAUSES,
  ],
  [
    'a freeze alone is open until it begins',
    { has: { window: null, freeze: '2026-06-03' } },
    [],
    null,
    patch({ 'starts-until': '2026-06-03T00:00:00Z' }),
  ],
  [
    'a stop pauses even a pool at rest',
    { has: { ...NO_WINDOW, stopped: '' }, work: 'none', release: undefined },
    ['stop'],
    null,
    patch({ hold: OF_STOP }, true),
  ],
  ['a stop outlasts an opening', { ...ours, has: { ...OPENED, stopped: 'x' } }, ['stop'], null, NOTHING],
  [
    'a stop keeps the marker of an earlier pause',
    { has: { hold: marker('both'), stopped: 'x' } },
    ['stop', 'window'],
    null,
    patch({ hold: marker('both') }, true),
  ],
  [
    'a stop does not keep a marker that has yielded',
    { has: { hold: YIELDED, stopped: 'x' } },
    ['stop', 'window'],
    null,
    patch({ hold: OF_STOP }, true),
  ],
  [
    'no function pauses a stopped control plane',
    { has: { ...NO_WINDOW, stopped: 'x' }, pool: { metadata: { name: 'master' } } },
    ['stop'],
    null,
    NOTHING,
  ],
  [
    'an upgrade does not strand the pause of a stop',
    { by: 'poolwarden-stop', has: { ...NO_WINDOW, hold: OF_STOP }, release: '4.22.0' },
    [],
    null,
    UNPAUSES,
  ],
  [
    'after a stop, a closed window takes its pause over',
    { by: 'poolwarden-stop', has: { hold: OF_STOP } },
    ['window'],
    SATURDAY,
    patch({ hold: MARKER }),
  ],
  [
    'resuming unpauses an ignored pool',
    { by: 'poolwarden-stop', has: { hold: OF_STOP, ignore: 'true' }, isResumed: true },
    [],
    null,
    UNPAUSES,
  ],
  ["resuming leaves someone else's pause", { by: 'oc', has: NO_WINDOW, isResumed: true }, ['pause'], null, NOTHING],
  [
    'a pause that someone else has applied as well is theirs',
    { ...ours, has: OPENED, pool: coOwned },
    ['pause'],
    null,
    patch({ hold: null }),
  ],
])('%s', (_, state, heldBy, startsAt, wanted) => {
  const decision = decide(factsOf(state), new Date(NOW));
  expect([gateSummaryOf(decision), patchOf(decision)]).toEqual([{ heldBy, startsAt }, wanted]);
});

test.each([
  [{}, 'window', true],
  [{ has: { window: CLOSED, 'starts-until': null } }, 'window', true],
  [{ ...ours, has: OPENED }, 'window', false],
  [{ has: { window: null } }, 'window', false],
  [{ has: NO_WINDOW }, 'rollout', false],
  [{ has: NO_WINDOW, image: image('building') }, 'rollout', true],
  [{ has: NO_WINDOW, image: image('building', false) }, 'rollout', false],
])('for %j, the rule %s writes, and it is %s that the pool is held', (state, keeper, held) => {
  const decision = decide(factsOf(state), new Date(NOW));
  expect([decision.keeper, isHeld(decision)]).toEqual([keeper, held]);
});

const FORGETS = { 'starts-until': null };
test.each([
  ['a reboot that only the guard holds is paused', {}, PAUSES],
  ['so is a harmless change in a freeze', { work: 'harmless', has: { freeze: '2026-06-01' } }, PAUSES],
  ['a reboot stays paused in an open window', { ...ours, has: OPENED }, NOTHING],
  ['a harmless change goes on', { ...ours, work: 'harmless' }, patch({ ...FORGETS, hold: null }, false)],
  ['a reboot is paused if the guard has not heard that the window is open', { has: { window: OPEN } }, PAUSES],
  [
    'so is one whose guard has closed this very second',
    { has: { window: OPEN, 'starts-until': '2026-06-01T12:00:00Z' } },
    PAUSES,
  ],
  ['a rollout in its window goes on', { has: OPENED }, patch(FORGETS)],
  ['a reboot whose window was removed goes on', { has: { window: null } }, patch(FORGETS)],
  ["someone else's pause needs no guard", { by: 'oc' }, patch(FORGETS)],
  ['the wait for an image ends', { ...ours, has: NO_WINDOW, image: image('building') }, UNPAUSES],
  ['a stop stays', { ...ours, work: 'none', has: { stopped: 'x' } }, patch(FORGETS)],
  [
    'a stop that only the guard holds gets its pause',
    { has: { ...NO_WINDOW, stopped: 'x' } },
    patch({ hold: OF_STOP }, true),
  ],
  ['the pause stays for the SR-IOV operator', { ...ours, work: 'none', has: SRIOV }, NOTHING],
])('at cleanup, %s', (_, state, wanted) => {
  expect(patchOf(decideAtCleanup(factsOf(state), new Date(NOW)))).toEqual(wanted);
});
