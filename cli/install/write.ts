import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { type Api, acceptMetadata, pathOf } from '../../shared/cluster/api.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { hasStatus, PoolwardenError } from '../../shared/errors.ts';
import { listOf, onlyMetadataOf, text } from '../../shared/openshift/meta.ts';
import type { Part } from './installed.ts';
import type { WantedPart } from './wanted.ts';

const MANAGER = 'poolwarden-install';
/** The field managers with which `oc` and `kubectl` put whole manifests into a cluster. */
const EARLIER_INSTALLERS = ['kubectl-client-side-apply', 'kubectl', 'kubectl-create'];
const MOST_ATTEMPTS = 5;
const REMOVAL_SECONDS = 360;

const managed = z.object({
  metadata: z.object({
    resourceVersion: z.string(),
    managedFields: listOf(z.looseObject({ manager: text, subresource: z.string().optional() })),
  }),
});

const pathTo = ({ resource, metadata }: Part): string => pathOf(resource, metadata.namespace, metadata.name);

/**
 * A server-side apply, so what others have added stays, such as an account's pull secret. It removes only the fields
 * that it owns. So it takes over those of an earlier `oc apply`, and then applies again.
 */
export async function applyPart(api: Api, part: WantedPart, attempt = 1): Promise<void> {
  const path = pathTo(part);
  const applied = await api.call('PATCH', `${path}?fieldManager=${MANAGER}&force=true`, {
    body: part.body,
    contentType: 'application/apply-patch+yaml',
    accept: acceptMetadata('PartialObjectMetadata'),
  });
  const { resourceVersion, managedFields } = managed.parse(applied).metadata;
  const earlier = managedFields.find(
    ({ manager, subresource }) => EARLIER_INSTALLERS.includes(manager) && !subresource,
  );
  if (!earlier) return;
  const others = managedFields.filter((entry) => entry !== earlier && entry.manager !== MANAGER);
  const body = {
    metadata: { resourceVersion, managedFields: [...others, { ...earlier, manager: MANAGER, operation: 'Apply' }] },
  };
  await api.call('PATCH', path, { body, contentType: 'application/merge-patch+json' }).catch((error: unknown) => {
    // Knative writes the status right after an apply.
    if (!hasStatus(error, 409) || attempt >= MOST_ATTEMPTS) throw error;
  });
  await applyPart(api, part, attempt + 1);
}

/** Removes the parts, the last one first. */
export async function removeParts(api: Api, parts: Part[]): Promise<void> {
  for (const part of [...parts].reverse()) {
    const body = { propagationPolicy: 'Background', preconditions: { uid: part.metadata.uid } };
    await api.call('DELETE', pathTo(part), { body }).catch((error: unknown) => {
      // With 409, the object is already being deleted, or has been replaced.
      if (!hasStatus(error, 404, 409)) throw error;
    });
  }
}

/** Knative refuses a new Service while objects that it made for the old one are left. So this waits until they are gone. */
export async function removeWithChildren(api: Api, part: Part): Promise<void> {
  const reader = new LiveReader(api);
  await api.call('DELETE', pathTo(part), { body: { propagationPolicy: 'Foreground' } });
  for (let seconds = 0; seconds < REMOVAL_SECONDS; seconds++) {
    if (!(await reader.get(onlyMetadataOf(part.resource), part.metadata.name, part.metadata.namespace))) return;
    await sleep(1000);
  }
  throw new PoolwardenError(
    'ApiError',
    `${part.resource.kind} ${part.metadata.name} is still being deleted. Run this again when it is gone.`,
  );
}
