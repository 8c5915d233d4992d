import { decodeText } from '../../../data.ts';
import { PoolwardenError } from '../../../errors.ts';
import { isTree, type Tree } from '../../../json-tree.ts';
import { MCO } from '../../../openshift/core.ts';
import { decodeContents } from '../../../openshift/data-url.ts';
import { formatDuration, parseDuration } from '../../../openshift/durations.ts';
import { IN_OWN_FILE } from '../../../openshift/kubelet-configs.ts';
import { KUBELET_CONF } from '../../../openshift/machine-configs.ts';
import { CONTROL_PLANE } from '../../../openshift/pools.ts';
import { parseDocuments } from '../../../yaml.ts';
import { filesOf } from '../../render/ignition-schema.ts';
import { readIgnition } from '../../render/read-ignition.ts';
import type { SourceConfig } from '../../render/source-config.ts';
import type { Draft } from '../draft.ts';
import { type Manifest, specOf } from '../manifest.ts';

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
  const contents = config && filesOf(readIgnition(config).config).find(({ path }) => path === KUBELET_CONF)?.contents;
  try {
    const text = decodeText(decodeContents(contents?.source ?? '', contents?.compression ?? '', KUBELET_CONF));
    return parseDocuments(text, KUBELET_CONF).find(isTree);
  } catch (error) {
    if (error instanceof PoolwardenError) return undefined;
    throw error;
  }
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

/**
 * Merges a KubeletConfig's settings into the base settings, as the operator does. One difference remains: the operator
 * drops a key that the kubelet does not have, and this function keeps it.
 */
export function withPayload(base: Tree, payload: Tree): Tree {
  const { apiVersion: _version, kind: _kind, systemReserved, ...settings } = payload;
  const reserved = Object.entries(isTree(systemReserved) ? systemReserved : {}).filter(
    ([resource]) => !IN_OWN_FILE.includes(`systemReserved.${resource}`),
  );
  const merged = laidOver(base, {
    ...settings,
    systemReserved: reserved.length > 0 ? Object.fromEntries(reserved) : null,
  });
  // This is the one setting that `false` turns off, and it is then left out.
  const { protectKernelDefaults: _isProtected, ...unprotected } = merged;
  return payload.protectKernelDefaults === false ? unprotected : merged;
}

function laidOver(base: Tree, settings: Tree): Tree {
  const valueFor = (key: string, value: unknown): unknown => {
    const old = Object.hasOwn(base, key) ? base[key] : undefined;
    if (isTree(value)) return laidOver(isTree(old) ? old : {}, value);
    const isZero = !value || value === '0s' || (Array.isArray(value) && value.length === 0);
    if (isZero) return old ?? value;
    const isDuration =
      typeof value === 'string' && typeof old === 'string' && /\d(s|m|h)$/.test(old) && !/^\d+m$/.test(old);
    const nanoseconds = isDuration ? parseDuration(value) : undefined;
    return nanoseconds === undefined ? value : formatDuration(nanoseconds);
  };
  const given = Object.entries(settings).filter(([, value]) => value !== null);
  return { ...base, ...Object.fromEntries(given.map(([key, value]) => [key, valueFor(key, value)])) };
}

/**
 * An Ignition config whose kubelet.conf has these settings, although not in the operator's exact bytes. It keeps the
 * other files of the config that it replaces.
 */
export function ignitionWith(settings: Tree | undefined, replaced: SourceConfig | undefined): Tree {
  const others = filesOf(replaced && readIgnition(replaced).config).filter(({ path }) => path !== KUBELET_CONF);
  const source = `data:;base64,${Buffer.from(settings ? JSON.stringify(settings) : 'unknown').toString('base64')}`;
  const file = { path: KUBELET_CONF, mode: 0o644, overwrite: true, contents: { compression: '', source } };
  return { ignition: { version: '3.2.0' }, storage: { files: [...others, file] } };
}
