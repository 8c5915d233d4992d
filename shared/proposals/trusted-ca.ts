import * as z from 'zod';
import { nameOf, section, text } from '../openshift/meta.ts';
import { isInOpenShiftConfig, knownKindOf } from './known-kinds.ts';
import type { Manifest } from './manifest.ts';

// The Proxy names a ConfigMap of certificates, which the operator writes to every node.

const proxy = z.object({ spec: section({ trustedCA: section({ name: text }) }) });

/** Whether a Proxy among `objects` names this ConfigMap. Undefined if there is no Proxy. */
export function isNamedByProxy(configMap: Manifest, objects: Manifest[]): boolean | undefined {
  const proxies = objects.filter((each) => each.kind === 'Proxy' && knownKindOf(each)?.treatment === 'unknown');
  const names = proxies.map(({ content }) => proxy.safeParse(content).data?.spec.trustedCA.name);
  return proxies.length === 0 ? undefined : isInOpenShiftConfig(configMap) && names.includes(nameOf(configMap));
}
