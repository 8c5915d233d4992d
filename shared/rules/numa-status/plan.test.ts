import { condition } from '../../../sandbox/objects/core.ts';
import { pool } from '../../../sandbox/objects/machine-config.ts';
import { numaOperator, numaStatus } from '../../../sandbox/objects/numa.ts';
import { merge } from '../../../test/support/memory.ts';
import { ruleTable } from '../../../test/support/table.ts';
import { numaStatus as rule } from './index.ts';

const [running, paused] = [pool('cnf', 'a'), pool('cnf', 'a', { paused: true })];
const resource = (status, config, generation = 1) =>
  merge(numaOperator({ nodeGroups: [{ poolName: 'cnf', config }] }, status), { metadata: { generation } });
const STALE = { infoRefreshPeriod: '1s', tolerations: [{ key: 'gone', operator: 'Exists' }] };
const old = numaStatus('4.15', ['cnf']);
const progressing = {
  conditions: [condition('Available', false), condition('Progressing', true, { message: 'cnf is updating' })],
  machineconfigpools: [{ name: 'cnf' }],
};
const ours = (pools) => ({
  type: 'MachineConfigPoolPaused',
  status: 'True',
  reason: 'ReportedByPoolwarden',
  message: `detected paused MCPs: ${pools}`,
  lastTransitionTime: '2026-06-01T12:00:00Z',
});
const withOurs = (status, pools = 'cnf') => ({ ...status, conditions: [...status.conditions, ours(pools)] });
const write = (status) => ['patch NUMAResourcesOperator numaresourcesoperator status', { status }];
const corrects = ({ machineconfigpools, nodeGroups }) => ({
  verdict: 'planned StatusStale',
  writes: [write({ machineconfigpools, nodeGroups })],
});

ruleTable(rule, 'numaresourcesoperator', [
  {
    name: '4.15: removed settings leave the status in one write, whatever the generation',
    objects: [running, resource(numaStatus('4.15', ['cnf'], STALE), undefined, 7)],
    ...corrects(old),
  },
  {
    name: "a duration gets Go's spelling",
    objects: [running, resource(old, { infoRefreshPeriod: '90s' })],
    ...corrects(numaStatus('4.15', ['cnf'], { infoRefreshPeriod: '1m30s' })),
  },
  {
    name: 'empty tolerations and empty text are as good as none',
    objects: [
      running,
      resource(numaStatus('4.15', ['cnf'], { tolerations: [{ key: 'k' }] }), {
        tolerations: [{ key: 'k', value: '' }],
      }),
    ],
    verdict: 'unchanged StatusCurrent',
  },
  {
    name: 'an empty list of tolerations is absent',
    objects: [running, resource(old, { tolerations: [] })],
    verdict: 'unchanged StatusCurrent',
  },
  {
    name: '4.17 has other defaults',
    objects: [running, resource(numaStatus('4.17', ['cnf'], STALE))],
    ...corrects(numaStatus('4.17', ['cnf'])),
  },
  {
    name: 'later releases have two lists, and fields that we do not know',
    objects: [running, resource(numaStatus('4.22', ['cnf'], { ...STALE, novel: 1 }))],
    ...corrects(numaStatus('4.22', ['cnf'], { novel: 1 })),
  },
  {
    name: 'after 4.15 a generation not yet observed is waited for',
    objects: [running, resource(numaStatus('4.17', ['cnf'], STALE), undefined, 2)],
    verdict: 'waiting OperatorNotReady',
    says: ['generation 2'],
  },
  {
    name: 'no config is written while the resource is not Available',
    objects: [running, resource({ ...numaStatus('4.15', ['cnf'], STALE), conditions: progressing.conditions })],
    verdict: 'waiting OperatorNotReady',
  },
  {
    name: 'a period that is no duration blocks',
    objects: [running, resource(old, { infoRefreshPeriod: '5 days' })],
    verdict: 'blocked BadData',
    says: ['infoRefreshPeriod'],
  },
  {
    name: 'a paused pool gets our condition',
    objects: [paused, resource(old)],
    verdict: 'planned PauseAnnounced',
    writes: [write({ conditions: withOurs(old).conditions })],
  },
  {
    name: 'also when the resource is not Available',
    objects: [paused, resource(progressing)],
    verdict: 'planned PauseAnnounced',
    writes: [write({ conditions: withOurs(progressing).conditions })],
  },
  {
    name: 'but not before the operator has written any status',
    objects: [paused, resource()],
    verdict: 'waiting OperatorNotReady',
    says: ['Paused: cnf'],
  },
  {
    name: 'it follows the paused pools',
    objects: [paused, resource(withOurs(old, 'a, cnf'))],
    verdict: 'planned PauseAnnounced',
    writes: [write({ conditions: withOurs(old).conditions })],
  },
  {
    name: 'and goes with the pause',
    objects: [running, resource(withOurs(old))],
    verdict: 'planned PauseEnded',
    writes: [write({ conditions: old.conditions })],
  },
  {
    name: "the operator's own condition is never changed, even when it lags",
    objects: [paused, resource(numaStatus('4.22', ['cnf']))],
    verdict: 'unchanged PoolsPaused',
    says: ['Paused: cnf'],
  },
  {
    name: 'a paused pool of no node group is not named',
    objects: [running, pool('other', 'a', { paused: true }), resource(old)],
    verdict: 'unchanged StatusCurrent',
  },
  {
    name: 'a resource left Progressing by a paused pool is reported',
    objects: [paused, resource(withOurs(progressing))],
    verdict: 'unchanged ProgressingOnPausedPool',
  },
  {
    name: 'an empty pool is not waited for',
    objects: [pool('cnf', 'a', { nodes: 0 }), resource(progressing)],
    verdict: 'unchanged ProgressingOnEmptyPool',
  },
  {
    name: 'an ignored resource is left alone',
    objects: [paused, merge(resource(old), { metadata: { annotations: { 'poolwarden.dev/ignore': 'true' } } })],
    verdict: 'unchanged Ignored',
  },
  { name: 'without the resource there is nothing to do', objects: [paused], verdict: 'unchanged NotFound' },
  {
    name: 'a Progressing with no message is put down to the paused pool',
    objects: [
      pool('cnf', 'a', { to: 'b', paused: true }),
      resource(withOurs({ conditions: [condition('Progressing', true)] })),
    ],
    verdict: 'unchanged ProgressingOnPausedPool',
  },
]);
