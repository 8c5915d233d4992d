import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { METRICS } from '../../cli/commands/exporter.ts';
import { rules } from '../../functions/index.ts';
import { packageRoot } from '../../sandbox/package-files.ts';
import { commonReasons } from '../../shared/engine/verdict.ts';
import { parseDocuments } from '../../shared/yaml.ts';
import { folderWithRules, needs, promtool, shippedRules } from '../support/prometheus.ts';

beforeEach((context) => needs('promtool', context));

const selector = (labels) =>
  Object.entries(labels)
    .map(([name, value]) => `${name}="${value}"`)
    .join(',');
/** One value a minute, from time 0. */
const series = (metric, labels, values, pod = 'a') => ({
  series: `poolwarden_${metric}{${selector({ namespace: 'poolwarden', pod, ...labels })}}`,
  values,
});
const finding = (labels, values, pod) => series('finding_since_timestamp_seconds', labels, values, pod);
const reads = [
  series('exporter_read_success', {}, '1x60'),
  series('exporter_last_success_timestamp_seconds', {}, '0+60x60'),
];

/** Exactly these alerts fire at that minute, and no other. */
const firing = (minute, ...alerts) => ({
  expr: 'ALERTS{alertstate="firing"}',
  eval_time: `${minute}m`,
  exp_samples: alerts.map(([name, labels]) => ({
    labels: `ALERTS{${selector({ alertname: `Poolwarden${name}`, alertstate: 'firing', namespace: 'poolwarden', severity: 'warning', ...labels })}}`,
    value: 1,
  })),
});

function expectToPass(input_series, checks, kind = 'promql_expr_test') {
  const tests = { rule_files: ['rules.json'], tests: [{ interval: '1m', input_series, [kind]: checks }] };
  const { status, output } = promtool(['test', 'rules', 'tests.json'], {
    cwd: folderWithRules({ 'tests.json': tests }),
  });
  expect([status, output], output).toEqual([0, expect.stringContaining('SUCCESS')]);
}

const cnf = { rule: 'pool-health', key: 'cnf', outcome: 'blocked', reason: 'NodeDegraded' };
const gpu = { rule: 'rollout', key: 'gpu', outcome: 'failed', reason: 'Forbidden' };

const WITH_OWN_ALERT = ['RebootsWillBeBlocked', 'FaultFound'];

test('promtool accepts the rules, and they use only metrics that the exporter has', () => {
  expect(promtool(['check', 'rules', 'rules.json'], { cwd: folderWithRules() })).toEqual({
    status: 0,
    output: expect.stringContaining('SUCCESS: 15 rules found'),
  });
  const used = JSON.stringify(shippedRules).match(/(?<=poolwarden_)\w+/g);
  expect(Object.keys(METRICS)).toEqual(expect.arrayContaining(used));
});

test('each finding fires by itself after 15 minutes, and ends with its cure', () => {
  const others = [
    finding({ ...cnf, key: 'waits', outcome: 'waiting' }, '0x60'),
    finding({ ...cnf, key: 'brief' }, '0x13 stale'),
  ];
  expectToPass(
    [...reads, ...others, finding(cnf, '0x29 stale'), finding(gpu, '_x10 600x50')],
    [
      firing(14),
      firing(15, ['NeedsAttention', cnf]),
      firing(25, ['NeedsAttention', cnf], ['NeedsAttention', gpu]),
      firing(30, ['NeedsAttention', gpu]),
    ],
  );
});

test('an alert lasts while the exporter moves to another pod, and is one alert while there are two', () => {
  expectToPass(
    [
      series('exporter_read_success', {}, '1x19 stale'),
      finding(cnf, '0x19 stale'),
      ...['b', 'c'].flatMap((pod) => [
        series('exporter_read_success', {}, '_x24 1x9', pod),
        finding(cnf, '_x24 0x9', pod),
      ]),
    ],
    [19, 20, 23, 24, 30].map((minute) => firing(minute, ['NeedsAttention', cnf])),
  );
});

test('a finding that was cured does not fire again when the exporter moves', () => {
  expectToPass(
    [series('exporter_read_success', {}, '1x34 stale'), finding(cnf, '0x29 stale')],
    [firing(29, ['NeedsAttention', cnf]), ...[30, 35, 37].map((minute) => firing(minute))],
  );
});

test('every reason that pages links to the page with its cure', () => {
  const paging = (reasons) => Object.entries(reasons).filter(([, level]) => ['blocked', 'failed'].includes(level));
  const cases = [
    ...paging(commonReasons).map(([reason, outcome]) => [
      { rule: 'rollout', reason, outcome },
      'reference.md#outcomes',
    ]),
    ...rules.flatMap(({ name, reasons }) =>
      paging(reasons)
        .filter(([reason]) => !(reason in commonReasons) && !WITH_OWN_ALERT.includes(reason))
        .map(([reason, outcome]) => [{ rule: name, reason, outcome }, `rules/${name}.md#reasons`]),
    ),
  ];
  const exp_alerts = cases.map(([labels, page]) => ({
    exp_labels: { ...labels, key: 'cnf', namespace: 'poolwarden', severity: 'warning' },
    exp_annotations: {
      summary: `Poolwarden's rule ${labels.rule} needs attention for cnf: ${labels.reason}.`,
      description: `The outcome has been "${labels.outcome}" for at least 15 minutes. Run \`poolwarden status\` for the details, and \`poolwarden explain ${labels.reason}\` for what to do.`,
      runbook_url: `docs/${page}`,
    },
  }));
  expectToPass(
    [...reads, ...cases.map(([labels]) => finding({ ...labels, key: 'cnf' }, '0x20'))],
    [{ eval_time: '16m', alertname: 'PoolwardenNeedsAttention', exp_alerts }],
    'alert_rule_test',
  );
});

const fn = { function: 'pool-paused' };
test.for([
  ['SweepOverdue', 'function_overdue', fn, 1, 10],
  ['SweepFailing', 'function_sweep_failed', fn, 1, 15],
  ['RuleNotSwept', 'rule_swept', { rule: 'rollout' }, 0, 15],
  ['FunctionNotReady', 'function_ready', fn, 0, 15],
  ['SourceNotReady', 'source_ready', { ...fn, kind: 'PingSource', source: 'pool-paused' }, 0, 15],
  ['SourceMissing', 'function_unwatched_kinds', fn, 1, 15],
  ['NothingDeployed', 'functions_deployed', {}, 0, 15],
])(
  '%s fires once it has lasted, goes on while the exporter moves, and ends with its cause',
  ([alert, metric, labels, bad, minutes]) => {
    expectToPass(
      [...reads, series(metric, labels, `${1 - bad}x19 ${bad}x40`)],
      [firing(19), firing(19 + minutes), firing(20 + minutes, [alert, labels])],
    );
    expectToPass(
      [
        series('exporter_read_success', {}, '1x19 stale _x2 1x20'),
        series(metric, labels, `${bad}x19 stale _x2 ${bad}x4 ${1 - bad}x10`),
      ],
      [...[19, 21, 23, 27].map((minute) => firing(minute, [alert, labels])), firing(29)],
    );
  },
);

test('a window that is open for 30 minutes fires only while our pause stands', () => {
  const ofPool = (pool, open, paused) => [
    series('pool_window_open', { pool }, open),
    series('pool_window_held', { pool }, paused),
  ];
  expectToPass(
    [
      ...reads,
      ...ofPool('stuck', '0x9 1x50', '1x44 0x15'),
      ...ofPool('rolling', '0x9 1x50', '1x19 0x40'),
      ...ofPool('closed', '0x60', '1x60'),
    ],
    [firing(39), firing(40, ['WindowUnused', { pool: 'stuck' }]), firing(45)],
  );
});

test("an open window fires for someone else's pause too, unless the pool is stopped", () => {
  const ofPool = (pool, ours, ...gates) => [
    series('pool_window_open', { pool }, '0x9 1x50'),
    series('pool_window_held', { pool }, `${ours}x60`),
    ...gates.map((gate) => series('pool_held', { pool, gate }, '1x44 stale')),
  ];
  expectToPass(
    [
      ...reads,
      ...ofPool('paused', 0, 'pause'),
      ...ofPool('stopped', 1, 'stop'),
      ...ofPool('both', 0, 'pause', 'stop'),
      ...ofPool('free', 0),
    ],
    [firing(39), firing(40, ['WindowUnused', { pool: 'paused' }]), firing(45)],
  );
});

const HOUR = 3600;
const due = (pool, nodes, values, pod) => series('pool_reboots_due_timestamp_seconds', { pool, nodes }, values, pod);
const stopped = (pool, by, values) => series('pool_stopped_since_timestamp_seconds', { pool, stopped_by: by }, values);
const dueAlert = (pool, nodes) => ['RebootsDue', { pool, nodes, severity: 'info' }];

test('reboots are announced from eight hours before the opening, until it comes or the change goes', () => {
  const pools = [
    due('tonight', 4, `${8 * HOUR + 600}x60`),
    due('soon', 1, '1800x60'),
    due('reverted', 2, `${HOUR}x4 stale`),
    due('tomorrow', 9, `${20 * HOUR}x60`),
  ];
  const [tonight, soon] = [dueAlert('tonight', 4), dueAlert('soon', 1)];
  expectToPass(
    [...reads, ...pools],
    [firing(4, soon, dueAlert('reverted', 2)), firing(9, soon), firing(10, soon, tonight), firing(30, tonight)],
  );
});

test('the announcement names the pool, the nodes and the time, also while the exporter is away', () => {
  const input = [
    series('exporter_read_success', {}, '1x9 stale'),
    due('cnf', 4, `${2 * HOUR}x9 stale`),
    due('reverted', 2, `${HOUR}x4 stale`),
  ];
  const alert = {
    exp_labels: { namespace: 'poolwarden', pool: 'cnf', nodes: '4', severity: 'info' },
    exp_annotations: {
      summary: 'In pool cnf, 4 nodes are due to drain or reboot from 1970-01-01 02:00:00 +0000 UTC.',
      description:
        "The pool's maintenance window opens then. To see the change, and what else it waits for, run `poolwarden pools cnf`. To keep it from the nodes, run `poolwarden stop cnf`.",
      runbook_url: 'docs/monitoring.md#the-alerts',
    },
  };
  const checks = ['9m', '18m'].map((eval_time) => ({
    eval_time,
    alertname: 'PoolwardenRebootsDue',
    exp_alerts: [alert],
  }));
  expectToPass(input, checks, 'alert_rule_test');
});

test('reboots that will be blocked fire one alert after 15 minutes, which outlasts a move of the exporter', () => {
  const ahead = { ...cnf, reason: 'RebootsWillBeBlocked' };
  const alert = ['RebootsWillBeBlocked', { pool: 'cnf' }];
  expectToPass(
    [
      series('exporter_read_success', {}, '1x19 stale _x2 1x20'),
      finding(ahead, '0x19 stale _x2 0x4 stale'),
      finding({ ...ahead, key: 'brief' }, '0x13 stale'),
    ],
    [firing(14), firing(15, alert), firing(21, alert), firing(27, alert), firing(28)],
  );
});

test("Poolwarden's own stop fires one alert at once, and a person's after a day", () => {
  const own = ['PoolStopped', { pool: 'gpu', stopped_by: 'poolwarden' }];
  const old = ['PoolStopped', { pool: 'old', stopped_by: 'person' }];
  expectToPass(
    [
      series('exporter_read_success', {}, '1x34 stale _x2 1x20'),
      stopped('gpu', 'poolwarden', '_x5 300x29 stale'),
      finding({ rule: 'canary', key: 'gpu', outcome: 'blocked', reason: 'FaultFound' }, '_x5 300x29 stale'),
      stopped('old', 'person', `${-24 * HOUR + 1800}x34 stale`),
      stopped('new', 'person', '0x60'),
    ],
    [firing(4), firing(5, own), firing(29, own), firing(30, own, old), firing(36, own, old), firing(38)],
  );
});

test('a pod that never starts fires, although Knative gives it up between events, and a slow start does not', () => {
  const waits = (values) => [...reads, series('function_pod_wait_seconds', fn, values)];
  const alert = ['FunctionCannotStart', fn];
  expectToPass(waits('0+60x6 0x3 0+60x6 0x40'), [firing(3), firing(4, alert), firing(9, alert), firing(50)]);
  expectToPass(waits('0+60x3 0x50'), [firing(4), firing(20)]);
});

test.for([
  ['has stopped reading', '0+60x10 600x50', 26],
  ['has never read', '0x60', 16],
])('an exporter that %s fires', ([, values, minute]) => {
  expectToPass(
    [series('exporter_read_success', {}, '0x60'), series('exporter_last_success_timestamp_seconds', {}, values)],
    [firing(minute - 1), firing(minute, ['ExporterCannotRead'])],
  );
});

test('an exporter that was never scraped fires, and so does one that goes away', () => {
  expectToPass([], [firing(9), firing(10, ['ExporterAbsent'])]);
  expectToPass([series('exporter_read_success', {}, '1x19 stale')], [firing(29), firing(30, ['ExporterAbsent'])]);
});

test('each panel of the dashboard shows what its title says, also while two exporters overlap', () => {
  const file = join(packageRoot(), 'knative/components/alerts/dashboard.yaml');
  const { rows } = JSON.parse(parseDocuments(readFileSync(file, 'utf8'), file)[0].data['poolwarden.json']);
  const queries = rows.flatMap(({ panels }) => panels).flatMap(({ targets }) => targets.map(({ expr }) => expr));
  expect(Object.keys(METRICS)).toEqual(expect.arrayContaining(queries.join().match(/(?<=poolwarden_)\w+/g)));
  const input = ['a', 'b'].flatMap((pod) => [
    series('exporter_read_success', {}, '1x60', pod),
    ...['cnf', 'gpu'].map((pool) => series('pool_pending_cost', { pool, cost: 'reboot' }, '1x60', pod)),
    series('pool_window_open', { pool: 'cnf' }, '0x60', pod),
    series('pool_window_next_opening_timestamp_seconds', { pool: 'cnf' }, '10800x60', pod),
    series('pool_canary_stage', { pool: 'gpu', stage: 'updating' }, '1x29 stale', pod),
    series('pool_canary_stage', { pool: 'gpu', stage: 'soaking' }, '_x30 1x30', pod),
    series('pool_held', { pool: 'gpu', gate: 'canary' }, '1x60', pod),
    finding(cnf, '1800x60', pod),
    finding({ ...cnf, key: 'waits', outcome: 'waiting' }, '0x60', pod),
  ]);
  const shown = [
    ['{cost="reboot"}', 2],
    ['{}', 1],
    ['{pool="cnf"}', 0],
    ['{pool="cnf"}', 2],
    ['{pool="gpu",stage="soaking"}', 1],
    ['{pool="gpu",gate="canary"}', 1],
    ['{finding="pool-health cnf blocked NodeDegraded"}', 0.5],
  ];
  expect(queries).toHaveLength(shown.length);
  expectToPass(
    input,
    shown.map(([labels, value], index) => ({
      expr: queries[index],
      eval_time: '60m',
      exp_samples: [{ labels, value }],
    })),
  );
  expectToPass([], [{ expr: queries[1], eval_time: '1m', exp_samples: [{ labels: '{}', value: 0 }] }]);
});
