import { mkdtempSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, onTestFinished } from 'vitest';
import { allowMissing } from '../../sandbox/client.ts';
import { namespace } from '../../sandbox/objects/machine-config.ts';
import { waitFor } from '../../sandbox/processes.ts';
import { answerAsWebhook, webhookConfiguration } from '../../sandbox/stand-ins/knative-controllers.ts';
import { LAST_APPLIED } from '../../shared/openshift/meta.ts';
import { certificate } from './certificates.ts';
import { listenUntilClosed } from './loopback.ts';
import { startProxy } from './proxy.ts';
import { useSandbox } from './sandbox.ts';

export const IMAGE = 'registry.example.com:5000/ops/poolwarden:1';
const OPENSHIFTS = [
  'config-managed',
  'kube-apiserver',
  'kube-controller-manager',
  'machine-config-operator',
  'numaresources',
];
// Written out, so that a kind which the installer forgets shows up as a leftover.
const KINDS = Object.entries({
  v1: 'ServiceAccount Service ConfigMap',
  'apps/v1': 'Deployment',
  'coordination.k8s.io/v1': 'Lease',
  'rbac.authorization.k8s.io/v1': 'Role RoleBinding ClusterRole ClusterRoleBinding',
  'admissionregistration.k8s.io/v1': 'ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding',
  'monitoring.coreos.com/v1': 'PrometheusRule ServiceMonitor',
  'serving.knative.dev/v1': 'Service',
  'sources.knative.dev/v1': 'ApiServerSource PingSource',
}).flatMap(([apiVersion, kinds]) => kinds.split(' ').map((kind) => ({ apiVersion, kind })));

export const numaAccount = (name = 'openshift-numaresources') => ({
  apiVersion: 'v1',
  kind: 'ServiceAccount',
  metadata: { name: 'numaresources-controller-manager', namespace: name },
});

export const service = (name) => ({
  apiVersion: 'serving.knative.dev/v1',
  kind: 'Service',
  metadata: { name, namespace: 'poolwarden' },
});

async function startWebhook(admin) {
  const issuer = certificate('webhook CA');
  const server = await listenUntilClosed(createServer(certificate('127.0.0.1', { issuer }), answerAsWebhook));
  await admin.apply(webhookConfiguration(server.url, issuer.cert));
  const path = '/apis/serving.knative.dev/v1/namespaces/default/services?dryRun=All';
  const body = { ...service('probe'), metadata: { name: 'probe' } };
  await waitFor('the webhook', async () => (await admin.api.call('POST', path, { body })).metadata.annotations);
  return server;
}

/**
 * A sandbox with OpenShift's namespaces, a stand-in for Knative's webhook, and nothing of Poolwarden's. The real kubectl
 * is on PATH.
 */
export function useInstaller(options) {
  const t = useSandbox(options);
  let PATH;
  let webhook;
  beforeAll(async () => {
    PATH = mkdtempSync(join(t.sandbox.folder, 'bin-'));
    symlinkSync(t.sandbox.binaries.kubectl, join(PATH, 'kubectl'));
    await t.admin.apply(...OPENSHIFTS.map((name) => namespace(`openshift-${name}`)));
    webhook = await startWebhook(t.admin);
  });
  afterAll(() => webhook?.close());
  const objects = async () =>
    (await Promise.all(KINDS.map((kind) => t.admin.list(kind).catch(allowMissing))))
      .flatMap((list) => list ?? [])
      .filter(({ metadata }) => `${metadata.namespace} ${metadata.name}`.includes('poolwarden'));

  async function wipe() {
    await Promise.all([...(await objects()), numaAccount()].map((object) => t.admin.remove(object)));
    await t.admin.remove(namespace('poolwarden')).catch(() => {});
    // This stands in for the namespace controller.
    const own = await t.admin.get(namespace('poolwarden'));
    if (own?.metadata.deletionTimestamp)
      await t.admin.api.call('PUT', '/api/v1/namespaces/poolwarden/finalize', { body: { ...own, spec: {} } });
  }
  afterEach(wipe);
  return Object.assign(t, {
    wipe,
    /** The environment for a command whose requests go through `intercept`, as in `startProxy`. */
    async through(intercept) {
      const proxy = Object.assign(await startProxy(t.sandbox), { intercept });
      onTestFinished(proxy.close);
      const { controlPlane } = t.sandbox;
      return { KUBECONFIG: controlPlane.kubeconfig('proxied', controlPlane.adminToken, proxy.url) };
    },
    run: (...args) => t.cli(args, { PATH }),
    /** An object among the flags is for the environment. */
    install: (...flags) =>
      t.cli(['install', '--no-wait', '--image', IMAGE, ...flags.filter((each) => typeof each === 'string')], {
        PATH,
        ...flags.find((each) => typeof each === 'object'),
      }),
    /** Every object of Poolwarden's by its name, without what differs between two installs of the same manifests. */
    async installed() {
      const entries = (await objects()).map(
        ({ status, metadata: { name, namespace, labels, annotations }, ...rest }) => {
          const { clusterIP, clusterIPs, ...spec } = rest.spec ?? {};
          const { [LAST_APPLIED]: _, ...noted } = annotations ?? {};
          return [
            `${rest.kind} ${namespace ? `${namespace}/` : ''}${name}`,
            { ...rest, spec, labels, annotations: noted },
          ];
        },
      );
      return Object.fromEntries(entries);
    },
  });
}
