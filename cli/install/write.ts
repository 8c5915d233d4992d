import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { type Api, acceptMetadata, pathOf } from '../../shared/cluster/api.ts';
import { hasStatus, PoolwardenError } from '../../shared/errors.ts';
import { AdmissionPolicies } from '../../shared/openshift/admission.ts';
import { KnativeServices } from '../../shared/openshift/knative.ts';
import { LAST_APPLIED, listOf, text } from '../../shared/openshift/meta.ts';
import { isGivenUp } from '../../shared/status/readiness.ts';
import type { WantedPart } from './manifests.ts';
import { findPart, type Part } from './parts.ts';

const MANAGER = 'poolwarden-install';
const MERGE_PATCH = 'application/merge-patch+json';
const REMOVAL_SECONDS = 360;

const stored = z.looseObject({
  metadata: z.looseObject({
    resourceVersion: z.string(),
    managedFields: listOf(z.looseObject({ manager: text, fieldsV1: z.unknown() })),
  }),
});

const pathTo = ({ resource, metadata }: Part): string => pathOf(resource, metadata.namespace, metadata.name);

/** Every write of `install` and `uninstall`. Before each, `confirmLock` throws if another run has taken over. */
export class PartWriter {
  private readonly api: Api;
  private readonly confirmLock: () => Promise<void>;

  constructor(api: Api, confirmLock: () => Promise<void>) {
    this.api = api;
    this.confirmLock = confirmLock;
  }

  /**
   * A server-side apply, which takes over only the fields that the manifest sets. The rest of an earlier `oc apply` may
   * be the site's own, such as a pull secret, so it stays with that manager.
   */
  async apply(part: WantedPart): Promise<void> {
    await this.disownInheritedFields(part);
    if (part.resource === AdmissionPolicies) await this.replaceSpec(part);
    await this.send('PATCH', `${pathTo(part)}?fieldManager=${MANAGER}&force=true`, {
      body: part.body,
      contentType: 'application/apply-patch+yaml',
    });
  }

  /** An apply merges a policy's conditions by name. One that an earlier `oc apply` left would turn the policy off. */
  private async replaceSpec(part: WantedPart): Promise<void> {
    if (!(await findPart(this.api, part))) return;
    await this.send('PATCH', `${pathTo(part)}?fieldManager=${MANAGER}`, {
      body: [{ op: 'replace', path: '/spec', value: part.body.spec }],
      contentType: 'application/json-patch+json',
    });
  }

  /** Removes the parts, the last one first. */
  async remove(parts: Part[]): Promise<void> {
    for (const part of parts.toReversed()) {
      const body = { propagationPolicy: 'Background', preconditions: { uid: part.metadata.uid } };
      await this.send('DELETE', pathTo(part), { body }).catch((error: unknown) => {
        // With 409, the object is already being deleted, or has been replaced.
        if (!hasStatus(error, 404, 409)) throw error;
      });
    }
  }

  /**
   * Replaces a Service by a copy of itself if Knative has given up on it, and tells whether it did. A Service can still
   * recover after its first failure, so only the very version that was seen to have failed is deleted.
   */
  async renewIfGivenUp(part: Part): Promise<boolean> {
    const answer = await this.api.call('GET', pathTo(part));
    const service = KnativeServices.schema.parse(answer);
    if (!isGivenUp(service)) return false;
    const { name, namespace, labels, annotations, uid, resourceVersion } = service.metadata;
    try {
      const body = { propagationPolicy: 'Foreground', preconditions: { uid, resourceVersion } };
      await this.send('DELETE', pathTo(part), { body });
    } catch (error) {
      if (hasStatus(error, 409)) return this.renewIfGivenUp(part);
      throw error;
    }
    await this.waitUntilGone(part);
    const { status: _, metadata, ...rest } = stored.parse(answer);
    const copy = { ...rest, metadata: { name, namespace, labels, annotations } };
    await this.send('POST', pathOf(KnativeServices, namespace), { body: copy });
    // Whoever creates an object owns all of its fields, so they are given back to their managers.
    const body = { metadata: { managedFields: metadata.managedFields } };
    await this.send('PATCH', pathTo(part), { body, contentType: MERGE_PATCH });
    return true;
  }

  /**
   * Release 0.3 claimed every field of an earlier `oc apply`, and Knative then refused its apply. The claim is still
   * on such an object, and would make each later apply drop those fields.
   */
  private async disownInheritedFields(part: Part): Promise<void> {
    const accept = acceptMetadata('PartialObjectMetadata');
    const answer = await this.api.call('GET', pathTo(part), { accept }).catch((error: unknown) => {
      if (!hasStatus(error, 404)) throw error;
    });
    if (!answer) return;
    const { resourceVersion, managedFields } = stored.parse(answer).metadata;
    const claim = managedFields.find(
      ({ manager, fieldsV1 }) => manager === MANAGER && JSON.stringify(fieldsV1).includes(`"f:${LAST_APPLIED}"`),
    );
    if (!claim) return;
    const disowned = { ...claim, manager: `before-${MANAGER}`, operation: 'Update' };
    const entries = managedFields.map((entry) => (entry === claim ? disowned : entry));
    const body = { metadata: { resourceVersion, managedFields: entries } };
    await this.send('PATCH', pathTo(part), { body, contentType: MERGE_PATCH });
  }

  /** Knative refuses a new Service while objects that it made for the old one are left. */
  private async waitUntilGone(part: Part): Promise<void> {
    for (let seconds = 0; seconds < REMOVAL_SECONDS; seconds++) {
      if (!(await findPart(this.api, part))) return;
      await sleep(1000);
    }
    throw new PoolwardenError(
      'ApiError',
      `${part.resource.kind} ${part.metadata.name} is still being deleted. Run this again when it is gone.`,
    );
  }

  private async send(...request: Parameters<Api['call']>): Promise<void> {
    await this.confirmLock();
    await this.api.call(...request);
  }
}
