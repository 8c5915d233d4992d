import { expect, test } from 'vitest';
import { renderedConfig } from '../../../sandbox/objects/layering.ts';
import { pool } from '../../../sandbox/objects/machine-config.ts';
import { merge } from '../../../test/support/memory.ts';
import { MachineConfigs } from '../../openshift/machine-configs.ts';
import { Pools } from '../../openshift/pools.ts';
import { planPause } from './plan-pause.ts';

const HOLD = 'poolwarden.dev/hold';
/** As releases 0.1 and 0.2 store it. */
const MARKER = '{"target":"b","release":"4.20.0"}';
const YIELDED = '{"target":"b","release":"4.20.0","yielded":true}';
const target = MachineConfigs.schema.parse(renderedConfig('b', [], {}, '4.20.0'));

const reason = (need, yields = false) => ({ need, yields, words: { start: 'S.', newTarget: 'N.', over: 'O.' } });
const [needed, unknown, over] = ['needed', 'unknown', 'over'].map((need) => reason(need));
const yielding = reason('needed', true);

function poolWith({ name = 'worker', marker, pausedBy }) {
  const managedFields = [{ manager: pausedBy ?? 'oc', fieldsV1: { 'f:spec': { 'f:paused': {} } } }];
  const metadata = { managedFields, annotations: marker ? { [HOLD]: marker } : {} };
  return merge(pool(name, 'a', { to: 'b', paused: !!pausedBy }), { metadata });
}
const ours = { marker: MARKER, pausedBy: 'poolwarden' };
const patch = (marker, paused) => ({
  metadata: { annotations: { [HOLD]: marker } },
  ...(paused !== undefined && { spec: { paused } }),
});

test.each([
  ['one reason is enough to pause', {}, [over, needed], patch(MARKER, true)],
  ['an unknown need starts no pause', {}, [unknown], undefined],
  ['the control plane is never paused, whatever the reason', { name: 'master' }, [needed], undefined],
  ['the pause stays while one reason is left', ours, [over, needed], undefined],
  ['the pause stays while one need is unknown', ours, [over, unknown], undefined],
  ['the pause ends when every reason is over', ours, [over, over], patch(null, false)],
  ['the marker follows a new target', { ...ours, marker: MARKER.replace('"b"', '"c"') }, [needed], patch(MARKER)],
  ["someone else's pause is not claimed", { pausedBy: 'oc' }, [needed], undefined],
  ["someone else's pause is not lifted, even under our marker", { ...ours, pausedBy: 'oc' }, [over], patch(null)],
  ['a reason that yields accepts that someone has unpaused the pool', { marker: MARKER }, [yielding], patch(YIELDED)],
  ['a reason that does not yield pauses the pool again', { marker: YIELDED }, [yielding, needed], patch(MARKER, true)],
])('%s', (_, state, reasons, wanted) => {
  const planFor = (object) => planPause(Pools.schema.parse(object), target, reasons);
  expect(planFor(poolWith(state)).change?.patch).toEqual(wanted);

  const pausedBy = wanted?.spec ? (wanted.spec.paused ? 'poolwarden' : undefined) : state.pausedBy;
  const marker = wanted ? wanted.metadata.annotations[HOLD] : state.marker;
  expect(planFor(poolWith({ ...state, marker, pausedBy }))).toEqual({ change: undefined });
});

test('a pause from before an upgrade is stranded, even with no reason left', () => {
  const before = Pools.schema.parse(poolWith({ ...ours, marker: MARKER.replace('4.20.0', '4.19.0') }));
  expect(planPause(before, target, [])).toEqual({
    stranded: { reason: 'ReleaseChanged', message: expect.stringContaining('oc patch') },
  });
});
