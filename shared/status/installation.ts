import { type Api, pathOf } from '../cluster/api.ts';
import { apiWriter } from '../cluster/api-writer.ts';
import { LiveReader } from '../cluster/live-reader.ts';
import { hasStatus } from '../errors.ts';
import { refuseNewer } from '../ledger/format.ts';
import { ConfigMapStore, type StoredEntry } from '../ledger/store.ts';
import {
  ApiServerSources,
  type KnativeRevision,
  KnativeRevisions,
  type KnativeService,
  KnativeServices,
  type KnativeSource,
  PingSources,
} from '../openshift/knative.ts';
import type { Kind, KubeObject } from '../openshift/meta.ts';

/** What is in Poolwarden's namespace. A list that is undefined could not be read, and `gaps` says why. */
export interface Installation {
  entries: StoredEntry[];
  services: KnativeService[] | undefined;
  revisions: KnativeRevision[] | undefined;
  eventSources: KnativeSource[] | undefined;
  timers: KnativeSource[] | undefined;
  gaps: string[];
}

export async function listOrWhyNot<T extends KubeObject>(
  api: Api,
  kind: Kind<T>,
  namespace: string,
): Promise<T[] | 'forbidden' | 'not-served'> {
  try {
    const objects = await new LiveReader(api).list(kind, { namespace });
    // An absent CRD also reads as an empty list. This request tells the two apart.
    if (objects.length === 0) await api.call('GET', pathOf(kind, namespace));
    return objects;
  } catch (error) {
    if (!hasStatus(error, 403, 404)) throw error;
    return hasStatus(error, 403) ? 'forbidden' : 'not-served';
  }
}

/** The one reading of the cluster behind both `status` and the metrics exporter. */
export async function readInstallation(api: Api, namespace: string): Promise<Installation> {
  const entries = await new ConfigMapStore(new LiveReader(api), apiWriter(api), namespace).list();
  for (const entry of entries) refuseNewer(entry);
  const [services, revisions, eventSources, timers] = await Promise.all([
    listOrWhyNot(api, KnativeServices, namespace),
    listOrWhyNot(api, KnativeRevisions, namespace),
    listOrWhyNot(api, ApiServerSources, namespace),
    listOrWhyNot(api, PingSources, namespace),
  ]);
  if (services === 'not-served') {
    const gap =
      'The cluster has no Knative Serving, so only the records that the functions keep in ConfigMaps show which of them run.';
    return {
      entries,
      services: undefined,
      revisions: undefined,
      eventSources: undefined,
      timers: undefined,
      gaps: [gap],
    };
  }

  const gaps: string[] = [];
  function known<T>(list: T[] | 'forbidden' | 'not-served', what: string, unknown: string): T[] | undefined {
    // Without Knative Eventing there are no sources, and that is known.
    if (list !== 'forbidden') return list === 'not-served' ? [] : list;
    gaps.push(`No permission to list ${what} in namespace ${namespace}, so it is unknown ${unknown}.`);
    return undefined;
  }
  return {
    entries,
    services: known(services, 'Knative Services', 'which functions are deployed and ready'),
    revisions: known(revisions, 'Knative Revisions', 'whether the functions can start their pods'),
    eventSources: known(eventSources, 'ApiServerSources', 'whether events reach the functions'),
    timers: known(timers, 'PingSources', 'which functions have a timer, and whether it is ready'),
    gaps,
  };
}
