import { distinct } from '../../shared/data.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { ApiServerSources, KnativeServices, PingSources } from '../../shared/openshift/knative.ts';
import { type Resource, resourceName } from '../../shared/openshift/meta.ts';
import { DEFAULT_NAMESPACE } from '../../shared/settings.ts';
import { listed } from '../../shared/text.ts';
import type { Part } from './installed.ts';
import type { Survey } from './survey.ts';

export function requireKnative(served: Resource[]): void {
  const missing = [
    ...(served.includes(KnativeServices) ? [] : ['Serving']),
    ...(served.includes(ApiServerSources) && served.includes(PingSources) ? [] : ['Eventing']),
  ];
  if (missing.length === 0) return;
  throw new PoolwardenError(
    'NotInstalled',
    `Nothing was changed, because the cluster has no Knative ${missing.join(' and no ')}. Install the OpenShift Serverless Operator, and create ${missing.map((name) => `a Knative${name}`).join(' and ')}. Then run this again.`,
  );
}

/** Throws unless the cluster has every kind and every namespace that the parts need. */
export function requirePlaceFor(parts: Part[], served: Resource[], { namespaces, installed }: Survey): void {
  const kinds = distinct(parts.map(({ resource }) => resource)).filter((each) => !served.includes(each));
  const absent = distinct(parts.map((part) => part.metadata.namespace)).filter(
    (name) => !['', DEFAULT_NAMESPACE, ...namespaces].includes(name),
  );
  const isLeaving = installed.some((part) => part.resource.kind === 'Namespace' && part.metadata.deletionTimestamp);
  const problem =
    (isLeaving && `namespace ${DEFAULT_NAMESPACE} is still being deleted. Run this again when it is gone.`) ||
    (kinds.length > 0 &&
      `the cluster has no ${listed(kinds.map(resourceName), 3)}. Install the Prometheus Operator, or add --no-alerts.`) ||
    (absent.length > 0 &&
      `the cluster has no namespace ${listed(absent, 4)}. Check that it is OpenShift, and check --cluster and --numa-namespace.`);
  if (problem) throw new PoolwardenError('BadUsage', `Nothing was changed, because ${problem}`);
}
