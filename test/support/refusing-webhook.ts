import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { waitFor } from '../../sandbox/processes.ts';
import { certificate } from './certificates.ts';
import { listenUntilClosed } from './loopback.ts';

export const WEBHOOK = 'regular-users.example.com';

/**
 * Until the test ends, a stand-in for the webhook of a managed cluster refuses the writes of Poolwarden's accounts to
 * pools. `pool` must exist.
 */
export async function refusePoolWrites(admin, pool) {
  let calls = 0;
  async function answer(incoming, outgoing) {
    const { request, ...head } = await json(incoming);
    calls++;
    const allowed = !request.userInfo.groups.includes('system:serviceaccounts:poolwarden');
    const response = { uid: request.uid, allowed, status: { code: 403, message: 'This resource is managed.' } };
    outgoing.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ ...head, response }));
  }
  const issuer = certificate('webhook CA');
  const server = await listenUntilClosed(createServer(certificate('127.0.0.1', { issuer }), answer));
  const rule = { apiGroups: ['machineconfiguration.openshift.io'], apiVersions: ['*'], operations: ['UPDATE'] };
  const configuration = {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'managed-cluster' },
    webhooks: [
      {
        name: WEBHOOK,
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        failurePolicy: 'Ignore',
        rules: [{ ...rule, resources: ['machineconfigpools'] }],
        clientConfig: { url: server.url, caBundle: Buffer.from(issuer.cert).toString('base64') },
      },
    ],
  };
  await admin.apply(configuration);
  onTestFinished(async () => {
    await admin.remove(configuration);
    server.close();
  });
  await waitFor('the webhook', () => admin.patch(pool, {}).then(() => calls > 0));
}
