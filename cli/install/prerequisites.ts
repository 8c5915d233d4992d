import * as z from 'zod';
import type { Api } from '../../shared/cluster/api.ts';
import { distinct } from '../../shared/data.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { Namespaces } from '../../shared/openshift/core.ts';
import { ApiServerSources, KnativeServices, PingSources } from '../../shared/openshift/knative.ts';
import { groupOf, type Resource, resourceName } from '../../shared/openshift/meta.ts';
import { DEFAULT_NAMESPACE } from '../../shared/settings.ts';
import { listed } from '../../shared/text.ts';
import { findPart, hasOurLabels, OUR_LABELS, type Part } from './parts.ts';
import type { Survey } from './survey.ts';

export function requireKnative(served: Resource[]): void {
  const missing = [
    ...(served.includes(KnativeServices) ? [] : ['Serving']),
    ...(served.includes(ApiServerSources) && served.includes(PingSources) ? [] : ['Eventing']),
  ];
  if (missing.length === 0) return;
  throw new PoolwardenError(
    'NotInstalled',
    `Nothing was changed, because the cluster has no Knative ${missing.join(' and no ')}. ` +
      `Install the OpenShift Serverless Operator, and create ${missing.map((name) => `a Knative${name}`).join(' and ')}. ` +
      `Then run this again.`,
  );
}

/** Throws unless the cluster has every kind and every namespace that the parts need, and their names are free. */
export async function requirePlaceFor(api: Api, parts: Part[], served: Resource[], survey: Survey): Promise<void> {
  const kinds = distinct(parts.map(({ resource }) => resource)).filter((each) => !served.includes(each));
  if (kinds.length > 0)
    throw refusal(
      `the cluster has no ${listed(kinds.map(resourceName), 3)}. Install the Prometheus Operator, or add --no-alerts.`,
    );
  const absent = distinct(parts.map((part) => part.metadata.namespace)).filter(
    (name) => !['', DEFAULT_NAMESPACE, ...survey.namespaces].includes(name),
  );
  if (absent.length > 0)
    throw refusal(
      `the cluster has no namespace ${listed(absent, 4)}. Check that it is OpenShift, and check --cluster and --numa-namespace.`,
    );
  const existing = (await Promise.all(parts.map((part) => findPart(api, part)))).flatMap((part) => part ?? []);
  if (existing.some(({ resource, metadata }) => resource === Namespaces && metadata.deletionTimestamp))
    throw refusal(`namespace ${DEFAULT_NAMESPACE} is still being deleted. Run this again when it is gone.`);
  // A person may have made the namespace, to build the image in it.
  requireOurLabels(existing.filter(({ resource }) => resource !== Namespaces));
}

/** An object with one of our names may be someone else's. So without our labels it is neither changed nor deleted. */
export function requireOurLabels(parts: Part[]): void {
  const strangers = parts
    .filter((part) => !hasOurLabels(part))
    .map(
      ({ resource, metadata }) => `${resource.kind} ${[metadata.namespace, metadata.name].filter(Boolean).join('/')}`,
    );
  if (strangers.length === 0) return;
  const labels = Object.entries(OUR_LABELS).map((pair) => pair.join('='));
  throw refusal(
    `these objects have Poolwarden's names, but not its labels: ${listed(strangers, 4)}. ` +
      `If they are from an old release, see "Upgrade" in docs/install.md. ` +
      `Otherwise remove them, or hand them over with the labels ${labels.join(' and ')}.`,
  );
}

function refusal(why: string): PoolwardenError {
  return new PoolwardenError('BadUsage', `Nothing was changed, because ${why}`);
}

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
    `Nothing was changed, because you lack these rights for the whole cluster: ${listed(missing.flat(), 4)}. ` +
      `Use an account with the role cluster-admin.`,
  );
}
