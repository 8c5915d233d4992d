import type { RequestListener } from 'node:http';
import { json } from 'node:stream/consumers';
import * as z from 'zod';
import type { Client } from '../client.ts';
import type { Manifest } from '../manifest.ts';

const KINDS = [
  { apiVersion: 'serving.knative.dev/v1', kind: 'Service' },
  { apiVersion: 'sources.knative.dev/v1', kind: 'ApiServerSource' },
  { apiVersion: 'sources.knative.dev/v1', kind: 'PingSource' },
];

const knativeObject = z.object({
  metadata: z.object({ name: z.string(), generation: z.number() }),
  spec: z.object({ sink: z.object({ ref: z.object({ name: z.string() }) }).optional() }),
});

/**
 * A stand-in for Knative's controllers. It marks one Service and its sources as Ready, or all of them if none is named.
 */
export async function reportReady(admin: Client, service?: string): Promise<void> {
  for (const object of (await Promise.all(KINDS.map((kind) => admin.list(kind)))).flat()) {
    const { metadata, spec } = knativeObject.parse(object);
    if (service && service !== (spec.sink?.ref.name ?? metadata.name)) continue;
    const conditions = [{ type: 'Ready', status: 'True', lastTransitionTime: new Date().toISOString() }];
    await admin.patch(object, { status: { observedGeneration: metadata.generation, conditions } }, 'status');
  }
}

const annotated = z.object({ metadata: z.object({ annotations: z.record(z.string(), z.string()).optional() }) });
const review = z.object({
  request: z.object({
    uid: z.string(),
    kind: z.object({ group: z.string() }),
    userInfo: z.object({ username: z.string() }),
    object: annotated,
    oldObject: annotated.nullish(),
  }),
});

/**
 * A stand-in for Knative's webhooks. It notes who created an object in an annotation such as
 * `serving.knative.dev/creator`, and refuses an update that changes or drops it. No field manager owns what a webhook
 * has set.
 */
export const answerAsWebhook: RequestListener = async (incoming, outgoing) => {
  const { request } = review.parse(await json(incoming));
  const response = { uid: request.uid, ...admit(request) };
  outgoing.setHeader('content-type', 'application/json');
  outgoing.end(JSON.stringify({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response }));
};

function admit({ kind, userInfo, object, oldObject }: z.output<typeof review>['request']): object {
  const creator = `${kind.group}/creator`;
  const { annotations } = object.metadata;
  if (!oldObject) {
    const patch = [
      { op: 'add', path: '/metadata/annotations', value: { ...annotations, [creator]: userInfo.username } },
    ];
    return { allowed: true, patchType: 'JSONPatch', patch: Buffer.from(JSON.stringify(patch)).toString('base64') };
  }
  if (annotations?.[creator] === oldObject.metadata.annotations?.[creator]) return { allowed: true };
  return { allowed: false, status: { code: 400, message: `annotation value is immutable: ${creator}` } };
}

/** Makes the API server ask the server at `url`, whose certificate `ca` has signed. */
export function webhookConfiguration(url: string, ca: string): Manifest {
  const rule = {
    apiGroups: ['serving.knative.dev', 'sources.knative.dev'],
    apiVersions: ['v1'],
    resources: ['services', 'apiserversources', 'pingsources'],
    operations: ['CREATE', 'UPDATE'],
  };
  const webhook = {
    name: 'stand-in.knative.dev',
    clientConfig: { url, caBundle: Buffer.from(ca).toString('base64') },
    rules: [rule],
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
  };
  return {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    metadata: { name: 'knative' },
    webhooks: [webhook],
  };
}
