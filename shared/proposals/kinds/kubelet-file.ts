import { isTree, type Tree } from '../../data.ts';
import { MCO } from '../../openshift/core.ts';
import { KUBELET_CONF } from '../../openshift/machine-configs.ts';
import { CONTROL_PLANE } from '../../openshift/pools.ts';
import type { SourceConfig } from '../../rollouts/render/source-config.ts';
import { parseDocuments } from '../../yaml.ts';
import type { Draft } from '../draft.ts';
import { plainForm } from '../generators/file-forms.ts';
import { type Manifest, specOf } from '../manifest.ts';
import { textIn } from './generated-config.ts';

/** The name of the KubeletConfig from which this config was generated. */
export function kubeletOwnerOf({ metadata }: SourceConfig): string | undefined {
  return metadata.ownerReferences.find(({ kind }) => kind === 'KubeletConfig')?.name;
}

export function payloadOf(config: Manifest | undefined): Tree {
  const { kubeletConfig } = specOf(config);
  return isTree(kubeletConfig) ? kubeletConfig : {};
}

/** Undefined if no KubeletConfig owns the config, or if that one was not read. */
export function payloadOfOwner(config: SourceConfig, { present }: Draft): Tree | undefined {
  const owner = present.objects.get(`KubeletConfig.${MCO}//${kubeletOwnerOf(config)}`);
  return owner && payloadOf(owner);
}

/** The settings in a config's kubelet.conf. Undefined if it has none that can be read. */
export function settingsIn(config: SourceConfig | undefined): Tree | undefined {
  const text = plainForm(KUBELET_CONF, textIn(config, KUBELET_CONF) ?? '');
  const settings = parseDocuments(text ?? '', KUBELET_CONF).find(isTree);
  return settings && Object.keys(settings).length > 0 ? settings : undefined;
}

/**
 * The settings that a pool's KubeletConfigs start from: the operator's template, with the feature gates and the latency
 * profile applied.
 */
export function baseSettings(pool: string, { configs }: Draft): Tree | undefined {
  const role = CONTROL_PLANE.includes(pool) ? pool : 'worker';
  const names = [pool, role].flatMap((name) => [`98-${name}-generated-kubelet`, `97-${name}-generated-kubelet`]);
  return [...names, `01-${role}-kubelet`].map((name) => settingsIn(configs.get(name))).find(Boolean);
}
