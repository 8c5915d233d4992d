import * as z from 'zod';
import type { Reader } from '../../cluster/reader.ts';
import { PoolwardenError } from '../../errors.ts';
import { type ConfigMap, ConfigMaps, NODE_POOL_LABEL } from '../../openshift/core.ts';
import { kubeletConfigSpec } from '../../openshift/kubelet-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { withLabels } from '../../openshift/selectors.ts';
import { parseDocuments } from '../../yaml.ts';
import { type Topology, topologyOf } from './config-file.ts';

// HyperShift has no KubeletConfig objects: it mirrors each into a labelled ConfigMap.
export const HOSTED_NAMESPACE = 'openshift-config-managed';
export const HOSTED_LABELS = { 'hypershift.openshift.io/kubeletconfig-config': 'true' };

export function listHostedSources(reader: Reader): Promise<ConfigMap[]> {
  return reader.list(ConfigMaps, { namespace: HOSTED_NAMESPACE, selector: withLabels(HOSTED_LABELS) });
}

export async function hostedSourcesOf(reader: Reader, pool: string): Promise<ConfigMap[]> {
  const sources = await listHostedSources(reader);
  return sources.filter(({ metadata }) => metadata.labels[NODE_POOL_LABEL] === pool && !metadata.deletionTimestamp);
}

/** Undefined for a KubeletConfig with no payload. */
export function hostedTopology(source: ConfigMap): Topology | undefined {
  const origin = `Key config of ConfigMap ${HOSTED_NAMESPACE}/${nameOf(source)}`;
  const { data } = z.object({ spec: kubeletConfigSpec }).safeParse(parseDocuments(source.data.config ?? '', origin)[0]);
  if (!data) throw new PoolwardenError('BadData', `${origin} holds no KubeletConfig.`);
  return data.spec.kubeletConfig ? topologyOf(data.spec.kubeletConfig) : undefined;
}
