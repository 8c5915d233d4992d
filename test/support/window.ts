import { poolWithChanges } from '../../sandbox/objects/window.ts';
import { merge } from './memory.ts';
import { having } from './rolling-pool.ts';

// Objects in memory for a pool with a window. The table tests run on Monday 1 June 2026, at 12:00 UTC.

export const shop = poolWithChanges('shop', 2);
export const CLOSED = 'Sat 22:00-04:00 Europe/Berlin';
export const OPEN = 'Mon 13:00-15:00 Europe/Berlin';
export const TONIGHT = 'Mon 22:00-04:00 Europe/Berlin';
export const LONG_AGO = '1970-01-01T00:00:00Z';

const obeyed = ['window', 'freeze', 'stopped', 'canary', 'after'].map((name) => `poolwarden.dev/${name}`);
const head = {
  apiVersion: 'admissionregistration.k8s.io/v1',
  metadata: { name: 'poolwarden-window-guard', annotations: { 'poolwarden.dev/obeys': obeyed.join(' ') } },
};
export const guard = [
  { ...head, kind: 'ValidatingAdmissionPolicy' },
  {
    ...head,
    kind: 'ValidatingAdmissionPolicyBinding',
    spec: { policyName: head.metadata.name, validationActions: ['Deny'] },
  },
];

export const prefixed = (annotations) =>
  Object.fromEntries(
    Object.entries(annotations).map(([name, value]) => [name.includes('/') ? name : `poolwarden.dev/${name}`, value]),
  );
export const marker = (step, release = '4.20.1') => JSON.stringify({ target: shop.configs[step], release });

/** The pool, on its way to `step`. By default its window is closed, and the guard has been told so. */
export function windowedPool(step, annotations = {}, { paused = false, manager = 'poolwarden' } = {}) {
  const fieldsV1 = { 'f:spec': { 'f:paused': {} } };
  return merge(shop.pool, {
    metadata: {
      uid: 'u',
      annotations: prefixed({ window: CLOSED, 'starts-until': LONG_AGO, ...annotations }),
      managedFields: [{ manager, fieldsV1 }],
    },
    spec: { paused, configuration: { name: shop.configs[step] } },
    ...(step !== 'start' && { status: { updatedMachineCount: 0, ...having('Updated', false).status } }),
  });
}

/** In a cluster, a node has managedFields, from which the guard takes the time. */
export const stamped = (node) => merge(node, { metadata: { managedFields: [{ manager: 'kubelet' }] } });

export const windowed = (...pool) => [...guard, ...shop.objects, ...shop.nodes.map(stamped), windowedPool(...pool)];
/** The same, paused by Poolwarden. */
export const held = (step, annotations = {}) =>
  windowed(step, { hold: marker(step), ...annotations }, { paused: true });

/** A PodDisruptionBudget that allows no disruption, and its one pod. */
export function spentBudget(nodeName) {
  const metadata = { name: 'db', namespace: 'default', labels: { app: 'db' } };
  const spec = { minAvailable: 1, selector: { matchLabels: metadata.labels } };
  const containers = [{ name: 'db', image: 'db' }];
  return [
    { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata, spec, status: { disruptionsAllowed: 0 } },
    { apiVersion: 'v1', kind: 'Pod', metadata, spec: { nodeName, containers }, status: { phase: 'Running' } },
  ];
}
