import { describe, expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { pool } from '../../sandbox/objects/machine-config.ts';
import { KnativeServices } from '../../shared/openshift/knative.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import { choose, refuseToStrandPools } from './choose.ts';
import { NO_CLUSTER } from './survey.ts';

const IMAGE = 'example.com/poolwarden:1';
const INTERNAL = 'image-registry.openshift-image-registry.svc:5000/poolwarden/poolwarden';
const USUAL = 'openshift-numaresources';

function fn(name, variables = {}, { version = manifest.version, ...container } = {}) {
  const env = Object.entries(variables).map(([name, value]) => ({ name, value }));
  const metadata = { name, labels: { 'app.kubernetes.io/version': version } };
  const containers = [{ image: 'installed', env, ...container }];
  return KnativeServices.schema.parse({ metadata, spec: { template: { spec: { containers } } } });
}
function worker(annotations = {}, { pausedBy } = {}) {
  const object = pool('worker', 'a', { paused: !!pausedBy });
  const managedFields = pausedBy && [{ manager: pausedBy, fieldsV1: { 'f:spec': { 'f:paused': {} } } }];
  return Pools.schema.parse({ ...object, metadata: { name: 'worker', annotations, managedFields } });
}
const part = (kind, labels = {}) => ({ resource: { kind }, metadata: { labels } });
const WRITE_ROLE = part('ClusterRole', { 'poolwarden.dev/grants': 'writes' });
const OBSERVE = { MODE: 'observe' };

/** By default a standalone cluster with nothing installed. */
const surveyOf = (facts) => ({ ...NO_CLUSTER, topology: 'HighlyAvailable', ...facts });

/** Each row has a name, the facts, the flags, and the field's value. A pattern stands for an error. */
function table(field, rows) {
  describe(field, () => {
    test.each(rows)('%s', (_, facts, flags, wanted) => {
      const choosing = () => choose(surveyOf(facts), { image: IMAGE, ...flags })[field];
      if (wanted instanceof RegExp) expect(choosing).toThrow(wanted);
      else expect(choosing()).toBe(wanted);
    });
  });
}

test('without a cluster, the choice is a standalone one that only observes', () => {
  expect(choose(NO_CLUSTER, { image: IMAGE })).toEqual({
    image: IMAGE,
    mode: 'observe',
    isHosted: false,
    numaNamespace: undefined,
    hasAlerts: false,
    asksAlertmanager: false,
    hasOlderLayering: false,
    hasPolicies: true,
  });
});

const hosted = { topology: 'External' };
const silent = { topology: undefined };
table('isHosted', [
  ['an external control plane is hosted, also with pools', { ...hosted, pools: [worker()] }, {}, true],
  ['any other topology is not', { topology: 'SingleReplica', functions: [fn('mcd-pod')] }, {}, false],
  ['a flag may agree with the cluster', hosted, { cluster: 'hosted' }, true],
  ['a flag may not call a hosted cluster standalone', hosted, { cluster: 'standalone' }, /it is not standalone/],
  ['a flag may not call a standalone cluster hosted', {}, { cluster: 'hosted' }, /it is not hosted/],
  ['a flag comes before pools', { ...silent, pools: [worker()] }, { cluster: 'hosted' }, true],
  ['a flag is enough', silent, { cluster: 'standalone' }, false],
  ['pools come before mcd-pod', { ...silent, pools: [worker()], functions: [fn('mcd-pod')] }, {}, false],
  ['pool-paused comes before mcd-pod', { ...silent, functions: [fn('mcd-pod'), fn('pool-paused')] }, {}, false],
  ['mcd-pod shows a hosted cluster', { ...silent, functions: [fn('kubelet-config'), fn('mcd-pod')] }, {}, true],
  ['another function shows nothing', { ...silent, functions: [fn('kubelet-config')] }, {}, /Add --cluster/],
]);

const noImage = { image: undefined };
const older = { version: '0.0.1' };
table('image', [
  ['the flag comes first', { functions: [fn('a')] }, {}, IMAGE],
  ["this release's image is kept", { functions: [fn('a'), fn('b')] }, noImage, 'installed'],
  ['a first install has none', {}, noImage, /Add --image/],
  ["another release's does not fit", { functions: [fn('a', {}, older)] }, noImage, /Add --image/],
  ['half an upgrade is not enough', { functions: [fn('a'), fn('b', {}, older)] }, noImage, /Add --image/],
  ['two images settle nothing', { functions: [fn('a'), fn('b', {}, { image: 'b' })] }, noImage, /Add --image/],
  ['a standalone cluster may use its own registry', {}, { image: INTERNAL }, INTERNAL],
  ['a hosted cluster may not', hosted, { image: INTERNAL }, /Use another registry/],
  [
    'nor may it keep doing so',
    { ...hosted, functions: [fn('a', {}, { image: INTERNAL })] },
    noImage,
    /another registry/,
  ],
]);

const WHICH_MODE = /Add --observe or --enforce/;
table('mode', [
  ['a first install observes', {}, {}, 'observe'],
  ['so does one that finds no write role', { installed: [part('Role')] }, {}, 'observe'],
  ['a write role without a function settles nothing', { installed: [part('Role'), WRITE_ROLE] }, {}, WHICH_MODE],
  ['--enforce comes first', { functions: [fn('a', OBSERVE)] }, { enforce: true }, 'enforce'],
  ['--observe comes first', { functions: [fn('a')] }, { observe: true }, 'observe'],
  ['observing functions go on observing', { functions: [fn('a', OBSERVE)], installed: [WRITE_ROLE] }, {}, 'observe'],
  ['an unset or empty MODE enforces', { functions: [fn('a'), fn('b', { MODE: '' })] }, {}, 'enforce'],
  ['two modes settle nothing', { functions: [fn('a'), fn('b', OBSERVE)] }, {}, WHICH_MODE],
  ['nor does a mistyped one', { functions: [fn('a', { MODE: 'observ' })] }, {}, WHICH_MODE],
  ['nor one that a ConfigMap may set', { functions: [fn('a', {}, { envFrom: [{}] })] }, {}, WHICH_MODE],
]);

const WHICH_NAMESPACE = /Add --numa-namespace/;
const watching = (name) => ({ functions: [fn(name, { NUMA_NAMESPACE: 'old' })], namespaces: ['old', USUAL] });
table('numaNamespace', [
  ['the flag comes first', { numaNamespaces: ['a'] }, { numaNamespace: 'b' }, 'b'],
  ["the operator's account comes next", { ...watching('numa-operator'), numaNamespaces: ['a'] }, {}, 'a'],
  ['what is installed picks among two', { ...watching('numa-operator'), numaNamespaces: ['a', 'old'] }, {}, 'old'],
  ['kubelet-config shows it too', watching('kubelet-config'), {}, 'old'],
  ['pool-paused does not, because it is always there', watching('pool-paused'), {}, undefined],
  ['an unset variable means the usual one', { functions: [fn('numa-operator')], namespaces: [USUAL] }, {}, USUAL],
  ['a namespace that is gone is not kept', { ...watching('numa-operator'), namespaces: [] }, {}, undefined],
  ['the usual namespace alone shows no operator', { namespaces: [USUAL] }, {}, undefined],
  ["with the operator's resource, it does", { hasNumaResource: true, namespaces: [USUAL] }, {}, USUAL],
  ['the resource alone settles nothing', { hasNumaResource: true }, {}, WHICH_NAMESPACE],
  ['nor do two accounts', { numaNamespaces: ['a', USUAL], namespaces: [USUAL] }, {}, WHICH_NAMESPACE],
]);

const withAlerts = { installed: [part('Role'), part('PrometheusRule')] };
table('hasAlerts', [
  ['installed alerts are kept', withAlerts, {}, true],
  ['none are added unasked', { installed: [part('Role')] }, {}, false],
  ['--alerts adds them', {}, { alerts: true }, true],
  ['--no-alerts removes them', withAlerts, { alerts: false }, false],
]);

const monitored = { namespaces: ['openshift-monitoring'] };
table('asksAlertmanager', [
  ["it comes with the alerts, where the monitoring is OpenShift's", monitored, { alerts: true }, true],
  ['an upgrade keeps it', { ...monitored, ...withAlerts }, {}, true],
  ['without the alerts nothing asks', monitored, {}, false],
  ['another Prometheus has no such Alertmanager', {}, { alerts: true }, false],
  ['a hosted cluster has no canaries', { ...monitored, ...hosted }, { alerts: true }, false],
]);

table('hasOlderLayering', [
  ['it is watched where it is served', { hasOlderLayering: true }, {}, true],
  ['a hosted cluster has no function for it', { ...hosted, hasOlderLayering: true }, {}, false],
]);

table('hasPolicies', [['a cluster without them gets none', { hasPolicies: false }, {}, false]]);

describe('a choice that would strand a pool', () => {
  const windowed = worker({ 'poolwarden.dev/window': 'Sat 22:00-23:00 UTC' });
  const guard = { 'poolwarden.dev/starts-until': 'closed' };
  const guarded = worker({ ...windowed.metadata.annotations, ...guard });
  const marker = { 'poolwarden.dev/hold': JSON.stringify({ target: 'b', release: '4.20.0' }) };
  const [canary, soak] = [{ 'poolwarden.dev/canary': '30m' }, { 'poolwarden.dev/soak': '{}' }];
  const observing = { mode: 'observe', isHosted: false };
  test.each([
    ['enforce mode strands none', guarded, [WRITE_ROLE], { mode: 'enforce', isHosted: false }, undefined],
    ['a hosted install does', guarded, [], { mode: 'enforce', isHosted: true }, /Without the function pool-paused/],
    ['a window that is being enforced', windowed, [WRITE_ROLE], observing, /In observe mode.*has a window/s],
    ['a window that is guarded', guarded, [], observing, /has a window/],
    ['a window that never was enforced', windowed, [], observing, undefined],
    ['a guard without its window', worker(guard), [], observing, /its former window/],
    ['a canary that is being enforced', worker(canary), [WRITE_ROLE], observing, /a canary.*poolwarden.dev\/canary-$/],
    ['a wait that was enforced', worker({ 'poolwarden.dev/after': 'lab', ...soak }), [], observing, /dev\/after-$/],
    ['a canary that never was enforced', worker(canary), [], observing, undefined],
    ['a pool that only goes first', worker(soak), [WRITE_ROLE], observing, undefined],
    ['a pause without its canary', worker({ ...soak, ...marker }, { pausedBy: 'poolwarden' }), [], observing, /former/],
    ['our own pause', worker(marker, { pausedBy: 'poolwarden' }), [], observing, /Poolwarden has paused pool worker/],
    ["a person's pause", worker({}, { pausedBy: 'kubectl' }), [WRITE_ROLE], observing, undefined],
  ])('%s', (_, each, installed, choice, error) => {
    const refusing = () => refuseToStrandPools(surveyOf({ pools: [each], installed }), choice);
    if (error) expect(refusing).toThrow(error);
    else expect(refusing).not.toThrow();
  });
});
