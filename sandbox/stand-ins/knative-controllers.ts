import * as z from 'zod';
import type { Client } from '../client.ts';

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
