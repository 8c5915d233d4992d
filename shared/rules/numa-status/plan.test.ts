import { condition, pool } from '../../../sandbox/objects/machine-config.ts';
import { numaOperator, numaStatus } from '../../../sandbox/stand-ins/numa-operator.ts';
import { merge } from '../../../test/support/memory.ts';
import { ruleTable, secondsAgo } from '../../../test/support/table.ts';
import { numaStatus as rule } from './index.ts';

const running = pool('cnf', 'a');
const paused = pool('cnf', 'a', { paused: true });
const resource = (status, config, generation = 1) =>
  merge(numaOperator({ nodeGroups: [{ poolName: 'cnf', config }] }, status), { metadata: { generation } });
const STALE = { infoRefreshPeriod: '1s', tolerations: [{ key: 'gone', operator: 'Exists' }] };
const old = numaStatus('4.15', ['cnf']);
const progressing = {
  conditions: [condition('Available', false), condition('Progressing', true, { message: 'cnf is updating' })],
  machineconfigpools: [{ name: 'cnf' }],
};
const behind = numaStatus('4.22', ['cnf'], STALE);
const degraded = (seconds) => ({
  conditions: [
    condition('Degraded', true, {
      message: 'node group 0 missing any pool specifier',
      lastTransitionTime: secondsAgo(seconds),
    }),
  ],
});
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
    name: 'an empty list of tolerations counts as no list',
    objects: [running, resource(old, { tolerations: [] })],
    verdict: 'unchanged StatusCurrent',
  },
  {
    name: '4.17 has other defaults, and no generation to wait for',
    objects: [running, resource(numaStatus('4.17', ['cnf'], STALE), undefined, 2)],
    ...corrects(numaStatus('4.17', ['cnf'])),
  },
  {
    name: 'later releases have two lists, and fields that we do not know',
    objects: [running, resource(numaStatus('4.22', ['cnf'], { ...STALE, novel: 1 }))],
    ...corrects(numaStatus('4.22', ['cnf'], { novel: 1 })),
  },
  {
    name: 'where the conditions have a generation, a newer one is waited for',
    objects: [running, resource(behind, undefined, 2)],
    verdict: 'waiting OperatorNotReady',
    says: ['generation 2'],
    later: 'blocked OperatorStuck',
  },
  {
    name: 'with nothing to correct, an old generation is current all the same',
    objects: [running, resource(numaStatus('4.22', ['cnf']), undefined, 2)],
    verdict: 'unchanged StatusCurrent',
  },
  {
    name: 'an operator whose work is paused keeps its DaemonSets as they are, so its status is true',
    objects: [
      running,
      merge(resource(numaStatus('4.17', ['cnf'], STALE)), {
        metadata: { annotations: { 'config.numa-operator.openshift.io/pause-reconciliation': 'enabled' } },
      }),
    ],
    verdict: 'waiting OperatorNotReady',
    later: 'waiting OperatorNotReady',
  },
  {
    name: 'a Degraded operator is waited for',
    objects: [running, resource(degraded(899))],
    verdict: 'waiting OperatorNotReady',
    later: 'blocked OperatorStuck',
  },
  {
    name: 'an operator that has been Degraded for 15 minutes is stuck',
    objects: [running, resource(degraded(900))],
    verdict: 'blocked OperatorStuck',
    says: ['missing any pool specifier'],
  },
  {
    name: "a removed group's pool and DaemonSet leave every list",
    objects: [running, pool('gone', 'a'), resource(numaStatus('4.15', ['gone', 'cnf']))],
    verdict: 'planned StatusStale',
    says: ['still lists pool gone'],
    writes: [write({ ...old, conditions: undefined })],
  },
  {
    name: 'after the last group, the lists are left out as the operator leaves them out',
    objects: [running, numaOperator({}, old)],
    verdict: 'planned StatusStale',
    writes: [write({ machineconfigpools: null, daemonsets: null, relatedObjects: old.relatedObjects.slice(0, 4) })],
  },
  {
    name: 'a DaemonSet that alone is left over goes without waiting for the generation',
    objects: [
      running,
      resource(
        { ...numaStatus('4.22', ['cnf']), daemonsets: numaStatus('4.22', ['cnf', 'gone']).daemonsets },
        undefined,
        2,
      ),
    ],
    verdict: 'planned StatusStale',
    writes: [write({ daemonsets: old.daemonsets })],
  },
  {
    name: 'nothing is removed while a group finds no pool',
    objects: [running, numaOperator({ nodeGroups: [{ machineConfigPoolSelector: { matchLabels: { a: 'b' } } }] }, old)],
    verdict: 'unchanged GroupNotInStatus',
    says: ['spec.nodeGroups[0], which selects no pool'],
  },
  {
    name: 'a group with no entry is reported, and none is invented',
    objects: [running, pool('rt', 'a'), numaOperator({ nodeGroups: [{ poolName: 'cnf' }, { poolName: 'rt' }] }, old)],
    verdict: 'unchanged GroupNotInStatus',
    says: ['no entry for pool rt'],
  },
  {
    name: 'no config is written while the resource is not Available',
    objects: [running, resource({ ...numaStatus('4.15', ['cnf'], STALE), conditions: progressing.conditions })],
    verdict: 'waiting OperatorNotReady',
    later: 'waiting OperatorNotReady',
  },
  {
    name: 'a period that is no duration blocks',
    objects: [running, resource(old, { infoRefreshPeriod: '5 days' })],
    verdict: 'blocked BadData',
    says: ['infoRefreshPeriod'],
  },
  {
    name: 'a paused pool is named, and gets no condition',
    objects: [paused, resource(old)],
    verdict: 'unchanged PoolsPaused',
    says: ['are paused: cnf'],
  },
  {
    name: 'a paused pool is named even before the operator has written any status',
    objects: [paused, resource()],
    verdict: 'waiting OperatorNotReady',
    says: ['are paused: cnf'],
    later: 'blocked OperatorStuck',
  },
  {
    name: 'the condition of release 0.1 is removed during a pause',
    objects: [paused, resource(withOurs(old))],
    verdict: 'planned ConditionRetired',
    says: ['are paused: cnf'],
    writes: [write({ conditions: old.conditions })],
  },
  {
    name: 'the condition of release 0.1 is removed after a pause',
    objects: [running, resource(withOurs(old))],
    verdict: 'planned PauseEnded',
    writes: [write({ conditions: old.conditions })],
  },
  {
    name: "the operator's own condition is never changed, even when it lags",
    objects: [paused, resource(numaStatus('4.22', ['cnf']))],
    verdict: 'unchanged PoolsPaused',
    says: ['are paused: cnf'],
  },
  {
    name: 'a paused pool of no node group is not named',
    objects: [running, pool('other', 'a', { paused: true }), resource(old)],
    verdict: 'unchanged StatusCurrent',
  },
  {
    name: 'a resource left Progressing by a paused pool is reported',
    objects: [paused, resource(progressing)],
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
    name: 'a Progressing condition with no message is blamed on the paused pool',
    objects: [pool('cnf', 'a', { to: 'b', paused: true }), resource({ conditions: [condition('Progressing', true)] })],
    verdict: 'unchanged ProgressingOnPausedPool',
  },
]);
