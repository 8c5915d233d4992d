import type { Reader } from '../cluster/reader.ts';
import { hasStatus, PoolwardenError } from '../errors.ts';
import { type KubeletConfig, selectsPool } from '../openshift/kubelet-configs.ts';
import type { Kind } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';
import type { ConfigsOfKind } from '../rollouts/health.ts';

/** The KubeletConfigs or ContainerRuntimeConfigs of a pool. Where some cannot be read, the others still count. */
export async function readPoolConfigs(reader: Reader, kind: Kind<KubeletConfig>, pool: Pool): Promise<ConfigsOfKind> {
  const ofPool = (all: KubeletConfig[]): KubeletConfig[] =>
    all
      .filter((config) => selectsPool(config, pool))
      .map((config) => (reader.wasEdited(kind, config) ? asAfterEdit(config) : config));
  try {
    return { kind, configs: ofPool(await reader.list(kind)) };
  } catch (error) {
    if (!(error instanceof PoolwardenError)) throw error;
    // A person may lack the right to list these. A function has it, so there a refusal is an error.
    if (error.reason !== 'NotCollected' && !(reader.isCommand && hasStatus(error, 403))) throw error;
    return { kind, configs: ofPool(await reader.tracesInFiles(kind)), gap: error };
  }
}

/** Makes the status say that the operator has not seen the edited spec yet. */
function asAfterEdit({ metadata, spec, status }: KubeletConfig): KubeletConfig {
  const { generation } = metadata;
  return {
    metadata: { ...metadata, generation: generation + 1 },
    spec,
    status: { ...status, observedGeneration: generation },
  };
}
