import * as z from 'zod';
import type { IfUncollected, Reader } from '../../cluster/reader.ts';
import type { Verdict } from '../../engine/verdict.ts';
import { PoolwardenError } from '../../errors.ts';
import { type ConfigMap, ConfigMaps, NODE_POOL_LABEL } from '../../openshift/core.ts';
import { kubeletConfigSpec } from '../../openshift/kubelet-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { withLabels } from '../../openshift/selectors.ts';
import { listed } from '../../text.ts';
import { parseDocuments } from '../../yaml.ts';
import { describeTopology, type Topology, topologyOf, type Wanted } from './config-file.ts';
import { verdict, words } from './reasons.ts';

// A hosted cluster has no KubeletConfig objects. HyperShift copies each KubeletConfig into a labelled ConfigMap
// instead.
export const HOSTED_NAMESPACE = 'openshift-config-managed';
export const HOSTED_LABELS = { 'hypershift.openshift.io/kubeletconfig-config': 'true' };

export function listHostedSources(reader: Reader, ifUncollected: IfUncollected): Promise<ConfigMap[]> {
  return reader.list(ConfigMaps, { namespace: HOSTED_NAMESPACE, selector: withLabels(HOSTED_LABELS), ifUncollected });
}

export async function hostedSourcesOf(
  reader: Reader,
  pool: string,
  ifUncollected: IfUncollected,
): Promise<ConfigMap[]> {
  const sources = await listHostedSources(reader, ifUncollected);
  return sources.filter(({ metadata }) => metadata.labels[NODE_POOL_LABEL] === pool && !metadata.deletionTimestamp);
}

/** Undefined for a KubeletConfig that has no `spec.kubeletConfig`. */
function hostedTopology(source: ConfigMap): Topology | undefined {
  const origin = `The field data.config of ConfigMap ${HOSTED_NAMESPACE}/${nameOf(source)}`;
  const { data } = z.object({ spec: kubeletConfigSpec }).safeParse(parseDocuments(source.data.config ?? '', origin)[0]);
  if (!data) throw new PoolwardenError('BadData', `${origin} does not contain a valid KubeletConfig.`);
  return data.spec.kubeletConfig ? topologyOf(data.spec.kubeletConfig) : undefined;
}

export function wantedForHostedPool(sources: ConfigMap[], poolName: string): Wanted | Verdict {
  const found = sources.flatMap((source) => {
    const topology = hostedTopology(source);
    return topology ? [{ source, topology }] : [];
  });
  const [first] = found;
  if (!first) return verdict('NothingToExport', words.noHostedSource(poolName));
  if (found.some(({ topology }) => describeTopology(topology) !== describeTopology(first.topology))) {
    const names = listed(found.map(({ source }) => nameOf(source)));
    return verdict('KubeletConfigsDisagree', words.hostedSourcesDisagree(names, HOSTED_NAMESPACE, poolName));
  }
  const { uid, resourceVersion } = first.source.metadata;
  return {
    topology: first.topology,
    source: `These settings come from ConfigMap ${HOSTED_NAMESPACE}/${nameOf(first.source)}.`,
    requestVersion: [uid, resourceVersion],
  };
}
