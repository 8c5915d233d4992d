import { distinct } from '../../shared/data.ts';
import type { KnativeFunction, Trigger } from '../../shared/engine/function.ts';
import { DEFAULT_NAMESPACE } from '../../shared/settings.ts';
import { accountOf, type Document, LABEL, labelsOfSetting, serviceAccount } from './documents.ts';
import { roles } from './rbac.ts';

const apiVersion = 'sources.knative.dev/v1';

function sinkOf({ name }: KnativeFunction): object {
  return { ref: { apiVersion: 'serving.knative.dev/v1', kind: 'Service', name } };
}

function sourceAccountOf({ name }: KnativeFunction): string {
  return `${accountOf(name)}-source`;
}

function labelsOf(onlyOn: Trigger['onlyOn']): Record<string, string> | undefined {
  return onlyOn && { [LABEL.onlyOn]: onlyOn };
}

function namespaceSelectorOf({ resource, namespace, namespaceLabels }: Trigger): object | undefined {
  if (!resource.namespaced) return undefined;
  const name = typeof namespace === 'object' ? namespace.usual : namespace;
  return { matchLabels: name ? { 'kubernetes.io/metadata.name': name } : namespaceLabels };
}

/**
 * Each source keeps an adapter pod running, so triggers share one where they can. An adapter skips a kind that is
 * absent, but exits if a whole API version is. So only the kinds of one API version share a source.
 */
export function apiServerSources(fn: KnativeFunction, version: 'apiVersion' | 'olderApiVersion'): Document[] {
  const triggers = fn.triggers.filter(({ resource }) => resource[version]);
  const sharing = (trigger: Trigger): string =>
    JSON.stringify([
      (trigger.sharesSourceWith ?? trigger.resource)[version],
      namespaceSelectorOf(trigger),
      trigger.onlyOn,
    ]);
  return triggers.flatMap((first) => {
    const together = triggers.filter((other) => sharing(other) === sharing(first));
    if (together[0] !== first) return [];
    const suffix = version === 'apiVersion' ? '' : `-${first.resource[version]?.split('/')[1]}`;
    const name = `${fn.name}-${first.resource.plural}${suffix}`;
    const spec = {
      mode: 'Reference',
      serviceAccountName: sourceAccountOf(fn),
      namespaceSelector: namespaceSelectorOf(first),
      resources: together.map(({ resource, labels }) => ({
        apiVersion: resource[version],
        kind: resource.kind,
        selector: labels && { matchLabels: labels },
      })),
      sink: sinkOf(fn),
    };
    const ofSetting = typeof first.namespace === 'object' ? labelsOfSetting(first.namespace) : {};
    const metadata = { name, namespace: DEFAULT_NAMESPACE, labels: { ...labelsOf(first.onlyOn), ...ofSetting } };
    return [{ apiVersion, kind: 'ApiServerSource', metadata, spec }];
  });
}

/** The timer is labelled as spare if a function with more rules sweeps all of this one's, at least as often. */
function pingSource(fn: KnativeFunction, all: KnativeFunction[]): Document {
  const sweeper = all.find(
    (other) =>
      other.routes.length > fn.routes.length &&
      other.sweepMinutes <= fn.sweepMinutes &&
      fn.routes.every(({ rule }) => other.routes.some((route) => route.rule === rule)),
  );
  return {
    apiVersion,
    kind: 'PingSource',
    metadata: { name: fn.name, namespace: DEFAULT_NAMESPACE, labels: sweeper && { [LABEL.alsoSweptBy]: sweeper.name } },
    spec: { schedule: `*/${fn.sweepMinutes} * * * *`, sink: sinkOf(fn) },
  };
}

export function functionSources(fn: KnativeFunction, all: KnativeFunction[]): Document[] {
  const account = sourceAccountOf(fn);
  const sourceRoles = distinct(fn.triggers.map(({ onlyOn }) => onlyOn)).flatMap((onlyOn) => {
    // The adapter needs no `get`, but Knative checks for it before starting one.
    const grants = fn.triggers
      .filter((trigger) => trigger.onlyOn === onlyOn)
      .map(({ resource, namespace }) => ({ resource, namespace, verbs: ['get', 'list', 'watch'] }));
    return roles(account, account, grants, labelsOf(onlyOn));
  });
  return [serviceAccount(account), ...sourceRoles, ...apiServerSources(fn, 'apiVersion'), pingSource(fn, all)];
}
