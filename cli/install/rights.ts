import * as z from 'zod';
import type { Api } from '../../shared/cluster/api.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { groupOf, type Resource, resourceName } from '../../shared/openshift/meta.ts';
import { listed } from '../../shared/text.ts';

export type Right = [verb: string, resource: Resource];

const REVIEWS = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
const review = z.object({ status: z.object({ allowed: z.boolean() }) });

export function rightsOn(resources: Resource[], ...verbs: string[]): Right[] {
  return resources.flatMap((resource) => verbs.map((verb): Right => [verb, resource]));
}

/** Asks first, so that a missing right does not leave the work half done. */
export async function requireRights(api: Api, rights: Right[]): Promise<void> {
  const missing = await Promise.all(
    rights.map(async ([verb, resource]) => {
      const resourceAttributes = { verb, group: groupOf(resource.apiVersion), resource: resource.plural };
      const { status } = review.parse(await api.call('POST', REVIEWS, { body: { spec: { resourceAttributes } } }));
      return status.allowed ? [] : [`${verb} ${resourceName(resource)}`];
    }),
  );
  if (missing.flat().length === 0) return;
  throw new PoolwardenError(
    'Forbidden',
    `Nothing was changed, because you lack these rights for the whole cluster: ${listed(missing.flat(), 4)}. Use an account with the role cluster-admin.`,
  );
}
