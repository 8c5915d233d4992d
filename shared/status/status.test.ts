import { describe, expect, test } from 'vitest';
import { metricsOf } from '../../cli/commands/exporter.ts';
import { DEEDS, renderStatus } from '../../cli/commands/status.ts';
import { functions, rules } from '../../functions/index.ts';
import { pool } from '../../sandbox/objects/machine-config.ts';
import { ApiServerSources, KnativeRevisions, KnativeServices, PingSources } from '../openshift/knative.ts';
import { Pools } from '../openshift/pools.ts';
import { pendingCost } from './pools.ts';
import { statusOf } from './status.ts';

const now = new Date('2026-03-01T12:00:00Z');
const ago = (minutes) => new Date(now.getTime() - minutes * 60_000).toISOString();
const says = (status, more = {}) => ({ observedGeneration: 1, conditions: [{ type: 'Ready', status, ...more }] });
const head = (name, more) => ({ name, namespace: 'poolwarden', creationTimestamp: ago(600), ...more });

function service(name, { status = says('True'), skips, metadata, container } = {}) {
  const template = {
    metadata: { labels: { 'app.kubernetes.io/version': '0.2.0' } },
    spec: { containers: [{ env: skips ? [{ name: 'SKIP_RULES', value: skips }] : [], ...container }] },
  };
  return KnativeServices.schema.parse({ metadata: head(name, metadata), spec: { template }, status });
}
const source = (name, { status = says('True'), metadata, ...spec } = {}, kind = PingSources) =>
  kind.schema.parse({
    metadata: head(name, metadata),
    spec: { schedule: '*/10 * * * *', sink: { ref: { kind: 'Service', name } }, ...spec },
    status,
  });
/** One source that watches all that should wake the function, except the kind `without`. */
function eventSource(name, { without, ...options } = {}) {
  const triggers = functions.find((fn) => fn.name === name)?.triggers ?? [];
  const resources = triggers.map(({ resource }) => resource).filter(({ kind }) => kind !== without);
  return source(name, { resources, ...options }, ApiServerSources);
}
const entry = (fields) => ({ location: 'poolwarden/entry', text: JSON.stringify({ version: 1, ...fields }) });
const sweep = (name, minutes, more) =>
  entry({ function: name, at: ago(minutes), mode: 'enforce', skippedRules: [], release: '0.2.0', ...more });
const finding = (outcome, reason, { rule = 'rollout', key = 'cnf' } = {}) =>
  entry({ rule, key, reservations: [], last: { outcome, reason, message: 'It is so.', since: ago(5) } });

/** By default pool-paused, which has just swept, and os-build, which has no timer. */
function look(changes) {
  const installation = {
    entries: [sweep('pool-paused', 1)],
    services: [service('pool-paused'), service('os-build')],
    eventSources: ['pool-paused', 'os-build'].map((name) => eventSource(name)),
    timers: [source('pool-paused')],
    gaps: [],
    ...changes,
  };
  const status = statusOf(functions, installation, now);
  const overdue = status.functions.filter((fn) => fn.overdue).map(({ name }) => name);
  return { ...status, overdue, text: renderStatus(status, now) };
}

test('a healthy installation gets one line for each function, and nothing needs attention', () => {
  expect(look().text).toBe(
    'pool-paused     version 0.2.0, swept 1 min ago, mode enforce\nos-build        version 0.2.0, has no timer, mode enforce\n\nNothing needs attention.',
  );
});

describe('status tells the readiness of a Service', () => {
  const edited = (minutes) => ({ generation: 2, managedFields: [{ time: ago(minutes), fieldsV1: { 'f:spec': {} } }] });
  const revisions = { latestCreatedRevisionName: 'p-2', latestReadyRevisionName: 'p-1' };
  const failed = says('False', { reason: 'RevisionFailed', message: 'Unable to fetch image\u001b[2J' });
  test.each([
    ['that cannot pull its image', { status: failed }, false, 'RevisionFailed: Unable to fetch image\\u001b'],
    ['whose old revision still serves', { status: { ...failed, ...revisions } }, false, 'older revision p-1'],
    ['called Ready while its newest revision is not', { status: { ...says('True'), ...revisions } }, false, 'p-1'],
    ['made just now', { status: {}, metadata: { creationTimestamp: ago(14) } }, null, 'has not reported on it'],
    ['that no controller took up', { status: {}, metadata: { creationTimestamp: ago(15) } }, false, 'in 15 minutes'],
    ['that was Ready before a change', { metadata: edited(1) }, null, 'its latest change'],
    ['that had failed before a change', { status: failed, metadata: edited(1) }, null, 'its latest change'],
    ['whose change was never taken up', { metadata: edited(20) }, false, 'its latest change'],
    ['that is starting', { status: says('Unknown', { lastTransitionTime: ago(2) }) }, null, 'not known yet'],
    ['that never starts', { status: says('Unknown', { lastTransitionTime: ago(16) }) }, false, 'in 15 minutes'],
  ])('%s', (_, options, ready, words) => {
    const { healthy, functions, text } = look({ services: [service('pool-paused', options)] });
    expect([functions[0].ready, healthy]).toEqual([ready, ready === null]);
    expect(text).toContain(words);
    expect(text).not.toContain('Nothing needs attention');
  });
});

test('a source that is not ready needs attention, also when its function is gone, but only if it is ours', () => {
  const broken = (name) => look({ eventSources: [eventSource(name, { status: says('False') })] });
  for (const name of ['os-build', 'mcd-pod']) {
    expect(broken(name)).toMatchObject({
      healthy: false,
      text: expect.stringContaining(`ApiServerSource poolwarden/${name} is not ready.`),
    });
  }
  expect(broken('theirs').healthy).toBe(true);
});

test('a function whose ApiServerSource is gone is pointed out, but only if the sources could be listed', () => {
  const { functions, text } = look({ eventSources: [eventSource('os-build')] });
  expect(functions.map(({ hasEventSource }) => hasEventSource)).toEqual([false, true]);
  expect(text).toContain('No ApiServerSource tells function pool-paused about machineconfigpools');
  expect(look({ eventSources: undefined }).text).not.toContain('No ApiServerSource');
});

test('one missing source of several is pointed out', () => {
  const { functions, text } = look({
    services: [service('numa-operator')],
    eventSources: [eventSource('numa-operator', { without: 'ConfigMap' })],
  });
  expect(functions).toMatchObject([{ hasEventSource: true, unwatchedKinds: ['configmaps'] }]);
  expect(text).not.toContain('Nothing needs attention');
});

test.each([
  ['is scaled to zero', 0, 0, 600, true, 0],
  ['has its pod', 1, 1, 600, true, 0],
  ['has just asked for a pod', 1, 0, 1, null, 60],
  ['has wanted a pod for two minutes', 1, 0, 2, false, 120],
])('a Ready function whose Revision %s', async (_, desiredReplicas, actualReplicas, minutes, ready, podWaitSeconds) => {
  const conditions = [{ type: 'Active', status: 'Unknown', lastTransitionTime: ago(minutes) }];
  const names = { latestCreatedRevisionName: 'p-1', latestReadyRevisionName: 'p-1' };
  const status = look({
    services: [service('pool-paused', { status: { ...says('True'), ...names } })],
    revisions: [
      KnativeRevisions.schema.parse({ metadata: head('p-1'), status: { conditions, desiredReplicas, actualReplicas } }),
    ],
  });
  expect(status).toMatchObject({ healthy: ready !== false, functions: [{ ready, podWaitSeconds }] });
  expect(status.text.includes('Nothing needs attention')).toBe(ready === true);
  expect(await metricsOf({ status, pools: [] }).metrics()).toContain(
    `poolwarden_function_pod_wait_seconds{function="pool-paused"} ${podWaitSeconds}\n`,
  );
});

test.each([
  ['first', '', 'oc delete services.serving.knative.dev pool-paused -n poolwarden'],
  ['later', 'p-1', 'oc describe services.serving.knative.dev pool-paused -n poolwarden'],
])('a %s revision that fails is given with its cause, and with what to do', (_, latestReadyRevisionName, command) => {
  const conditions = [
    { type: 'Ready', status: 'False', reason: 'RevisionMissing', message: 'It has no ready Revision.' },
    { type: 'ConfigurationsReady', status: 'False', reason: 'RevisionFailed', message: 'Back-off pulling image' },
  ];
  const status = { observedGeneration: 1, conditions, latestCreatedRevisionName: 'p-2', latestReadyRevisionName };
  const [{ whyNotReady }] = look({ services: [service('pool-paused', { status })] }).functions;
  expect(whyNotReady).toContain('The cause is "Back-off pulling image".');
  expect(whyNotReady.split(': ').at(-1)).toBe(command);
});

test('a finding and the failure beside it are both shown, each with its own age', () => {
  const [last, failure] = [
    { outcome: 'blocked', reason: 'BuildFailed', message: '', since: ago(60) },
    { outcome: 'failed', reason: 'ApiError', message: '', since: ago(1) },
  ];
  const entries = [entry({ rule: 'rollout', key: 'cnf', reservations: [], last, failure })];
  expect(look({ entries }).results).toMatchObject([failure, last]);
});

describe('timers', () => {
  const leftOver = sweep('os-build', 900, { failure: 'rollout: no', skippedRules: ['rollout'], release: undefined });

  test('the record of a timer that is gone counts for nothing', () => {
    for (const timers of [[source('pool-paused')], undefined]) {
      const { healthy, functions } = look({ entries: [sweep('pool-paused', 1), leftOver], timers });
      expect(healthy).toBe(true);
      expect(functions[1]).toMatchObject({ overdue: false, failure: null, rules: ['rollout'], sweptByVersion: null });
    }
  });

  test.each([
    ['*/10 * * * *', 29, []],
    ['*/10 * * * *', 31, ['pool-paused']],
    ['*/10 * * * *', -4, []],
    ['*/10 * * * *', -6, ['pool-paused']],
    ['*/5 * * * *', 16, ['pool-paused']],
    ['*/30 * * * *', 89, []],
    ['3,13,23,33,43,53 * * * *', 31, ['pool-paused']],
  ])('on %s, %i quiet minutes make %j overdue', (schedule, minutes, overdue) => {
    expect(
      look({ entries: [sweep('pool-paused', minutes)], timers: [source('pool-paused', { schedule })] }).overdue,
    ).toEqual(overdue);
  });

  test('a function that is given a timer has three ticks to sweep', () => {
    const withTimer = (minutes) =>
      look({ timers: [source('pool-paused'), source('os-build', { metadata: { creationTimestamp: ago(minutes) } })] });
    expect([withTimer(29).overdue, withTimer(31).overdue]).toEqual([[], ['os-build']]);
  });

  test('before the first sweep, nothing is known to be well', () => {
    const young = { metadata: { creationTimestamp: ago(1) } };
    const { unknown, text } = look({ entries: [], timers: [source('pool-paused', young)] });
    expect(unknown).toEqual([expect.stringContaining('pool-paused has not swept yet')]);
    expect(text).not.toContain('Nothing needs attention');
  });

  test('a rule that only a function without a timer runs needs attention', () => {
    expect(look({ entries: [sweep('pool-paused', 1, { skippedRules: ['rollout'] })] })).toMatchObject({
      healthy: false,
      overdue: [],
      unsweptRules: ['rollout'],
      text: expect.stringContaining('Add a PingSource for os-build.'),
    });
  });

  test.each([
    [{ uri: 'http://pool-paused.poolwarden.svc.cluster.local' }, true],
    [{ ref: { kind: 'Service', name: 'pool-paused', namespace: 'other' } }, false],
    [{ ref: { kind: 'Broker', name: 'pool-paused' } }, false],
  ])('a timer is found by its sink: %j', (sink, hasTimer) => {
    expect(look({ timers: [source('any-name', { sink })] }).functions[0].hasTimer).toBe(hasTimer);
  });

  test.each([
    ['a live timer', [sweep('pool-paused', 1)], []],
    ['a dead timer', [sweep('pool-paused', 31), sweep('os-build', 900)], ['pool-paused']],
    ['no sweep ever', [], ['pool-paused']],
    ['a rule that nobody sweeps', [sweep('pool-paused', 1, { skippedRules: ['rollout'] })], ['os-build']],
  ])('where timers cannot be listed, the ledger alone shows %s', (_, entries, overdue) => {
    expect(look({ entries, timers: undefined })).toMatchObject({ overdue, healthy: overdue.length === 0 });
  });

  test('an old record does not keep the finding of a rule that is turned off', () => {
    const entries = [sweep('os-build', 900), finding('blocked', 'BuildFailed')];
    const results = (skips) => look({ entries, services: [service('os-build', { skips })], timers: [] }).results;
    expect([results('rollout').length, results().length]).toEqual([0, 1]);
  });
});

const observing = { env: [{ name: 'MODE', value: 'observe' }] };
const failedUpgrade = { ...says('False'), latestCreatedRevisionName: 'p-2', latestReadyRevisionName: 'p-1' };
test.each([
  ['was set to observe', { container: observing }, 'enforce', 'observe'],
  ['was set to enforce', {}, 'observe', 'enforce'],
  ['is still served by an older revision', { container: observing, status: failedUpgrade }, 'enforce', 'enforce'],
  ['may take its mode from a ConfigMap', { container: { envFrom: [{}] } }, 'observe', 'observe'],
])('the mode of a function that %s is right before the next sweep', (_, options, swept, mode) => {
  const entries = [sweep('pool-paused', 1, { mode: swept })];
  expect(look({ entries, services: [service('pool-paused', options)] }).functions[0].mode).toBe(mode);
});

test('a label that the running code does not bear out is pointed out', () => {
  expect(look({ entries: [sweep('pool-paused', 1, { release: undefined })] }).text).toContain(
    'Its label says 0.2.0, but version 0.1.0 made its last sweep (timed check).',
  );
});

test('a repair is told in the past tense, with its time', () => {
  expect(look({ entries: [finding('changed', 'HoldReleased')] }).text).toContain(
    'Poolwarden ended its own pause of the pool at 2026-03-01 11:55 UTC. It said then: "It is so."',
  );
  const writes = rules.flatMap(({ reasons }) => Object.keys(reasons).filter((reason) => reasons[reason] === 'changed'));
  expect(writes).toEqual(expect.arrayContaining(Object.keys(DEEDS)));
});

test('a damaged ledger entry is reported as unknown', () => {
  expect(look({ entries: [sweep('pool-paused', 1), entry({})] }).unknown).toEqual([
    expect.stringContaining('poolwarden/entry is damaged'),
  ]);
});

describe('the metrics', () => {
  const forecast = (fields) => ({
    'poolwarden.dev/rollout': JSON.stringify({ from: 'a', to: 'b', drain: false, reboot: false, ...fields }),
  });
  const swept = (...findings) => [sweep('pool-paused', 1), ...findings];
  test.each([
    ['none', 'an updated pool', 'a', {}, swept()],
    ['no-drain', 'a restart', 'b', forecast(), swept()],
    ['drain', 'a drain', 'b', forecast({ drain: true }), swept()],
    ['reboot', 'a new image alone', 'a', forecast({ to: 'a', reboot: true }), swept()],
    ['unknown', 'a forecast that cannot tell', 'b', forecast({ reboot: null }), swept()],
    ['unknown', 'no forecast yet', 'b', {}, swept()],
    ['unknown', 'the forecast of another change', 'c', forecast(), swept()],
    ['unknown', 'a damaged forecast', 'a', { 'poolwarden.dev/rollout': '{' }, swept()],
    ['unknown', 'an ignored pool', 'a', { 'poolwarden.dev/ignore': 'true' }, swept()],
    ['unknown', 'observe mode', 'a', {}, swept(finding('planned', 'ForecastUpdated'))],
    ['unknown', 'a failed run', 'b', forecast(), swept(finding('failed', 'Forbidden'))],
    ['unknown', 'a change that is not rendered', 'a', {}, swept(finding('waiting', 'NotYetRendered'))],
    ['unknown', 'a dead timer', 'a', {}, [sweep('pool-paused', 31)]],
    ['unknown', 'a rule that is off', 'a', {}, [sweep('pool-paused', 1, { skippedRules: ['rollout'] })]],
  ])('give the cost %s for %s', (cost, _, to, annotations, entries) => {
    const object = pool('cnf', 'a', { to });
    const parsed = Pools.schema.parse({ ...object, metadata: { ...object.metadata, annotations } });
    expect(pendingCost(parsed, look({ entries }))).toBe(cost);
  });

  test("keep the ledger's text inside its label", async () => {
    const status = look({ entries: [finding('blocked', 'X', { key: 'a"} 1\npoolwarden_healthy 1\\' })] });
    const page = await metricsOf({ status, pools: [] }).metrics();
    expect(page).toContain('key="a\\"} 1 poolwarden_healthy 1\\\\"');
  });
});
