import { decodeText, isTree, type Tree } from '../../data.ts';
import { PoolwardenError } from '../../errors.ts';
import { MCO } from '../../openshift/core.ts';
import { decodeContents, isRedacted, KUBELET_CONF } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { CONTROL_PLANE, ROLE } from '../../openshift/pools.ts';
import { PROPOSED } from '../../rollouts/forecast.ts';
import { type FileEntry, filesOf } from '../../rollouts/render/ignition-schema.ts';
import { readIgnition } from '../../rollouts/render/read-ignition.ts';
import { type SourceConfig, sourceConfig } from '../../rollouts/render/source-config.ts';
import { parseDocuments } from '../../yaml.ts';
import type { Draft } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { type Generation, hasPlainForm, plainForm } from '../generators/generated-files.ts';
import { type Manifest, specOf } from '../manifest.ts';

export function filesIn(config: SourceConfig | undefined): FileEntry[] {
  return filesOf(config && readIgnition(config).config);
}

function textOf(file: FileEntry | undefined): string | undefined {
  if (!file?.contents || isRedacted(file)) return undefined;
  try {
    return decodeText(decodeContents(file.contents.source ?? '', file.contents.compression ?? '', file.path));
  } catch (error) {
    if (error instanceof PoolwardenError) return undefined;
    throw error;
  }
}

/** Undefined if the config has no such file that can be read. */
export function textIn(config: SourceConfig | undefined, path: string): string | undefined {
  return textOf(filesIn(config).find((file) => file.path === path));
}

function hasValuesOf(file: FileEntry, path: string, text: string): boolean {
  const own = file.path === path ? textOf(file) : undefined;
  return own !== undefined && plainForm(path, own) === (plainForm(path, text) ?? text);
}

/** The files of a generated config that none of Poolwarden's generators writes, such as those of an image policy. */
export function otherFilesIn(config: SourceConfig | undefined): FileEntry[] {
  return filesIn(config).filter(({ path }) => !hasPlainForm(path));
}

/**
 * Calibrates a generator: whether what it makes from the cluster's present objects is what the operator made. Only then
 * can it be trusted with a proposal.
 */
export function isReproduced(config: SourceConfig, { files }: Generation): boolean {
  const real = filesIn(config).filter(({ path }) => hasPlainForm(path));
  const expected = Object.entries(files);
  return (
    real.length === expected.length &&
    expected.every(([path, text]) => real.some((file) => hasValuesOf(file, path, text)))
  );
}

export function notReproduced(config: string): string {
  return (
    `Poolwarden could not reproduce MachineConfig ${config} from the objects that the cluster has now. ` +
    'Some may be missing from a dump, or the operator may be behind'
  );
}

/**
 * Puts into the draft the MachineConfig that the operator would generate. A file gets the real bytes of any generated
 * file with the same values, so that the renderer sees a change exactly where the operator's would.
 */
export function putGenerated(
  draft: Draft,
  target: { name: string; role: string; from: Edit },
  { files }: Generation,
): void {
  const { name, role, from } = target;
  const own = draft.presentConfigs.get(name);
  const rank = (config: SourceConfig): string =>
    `${Number(config === own)}${Number(config.metadata.labels[ROLE] === role)}${nameOf(config)}`;
  const real = [...draft.presentConfigs.values()]
    .filter((config) => /^9\d-.*-generated-/.test(nameOf(config)))
    .sort((a, b) => (rank(a) < rank(b) ? 1 : -1))
    .flatMap(filesIn);
  const entries = Object.entries(files).map(([path, text]) => {
    const written = path.endsWith('kubelet.conf') ? (plainForm(path, text) ?? text) : text;
    const source = `data:text/plain;charset=utf-8;base64,${Buffer.from(written).toString('base64')}`;
    const fresh = { path, mode: 0o644, overwrite: true, contents: { compression: '', source } };
    return real.find((file) => hasValuesOf(file, path, text)) ?? draft.present.asStored(fresh);
  });
  // The order of the files is kept, because it decides whether the pool gets a new rendered config.
  const place = ({ path }: FileEntry): number => filesIn(own).findIndex((file) => file.path === path) + 1 || 1000;
  const all = [...entries, ...otherFilesIn(own)].sort((a, b) => place(a) - place(b));
  const ownerReferences = [{ kind: from.kind, name: from.name, uid: PROPOSED }];
  const config = sourceConfig.parse({
    metadata: { name, labels: { [ROLE]: role }, ownerReferences },
    spec: { ...own?.spec, config: { ignition: { version: '3.2.0' }, storage: { files: all } } },
  });
  draft.configs.set(name, { ...config, isLikeness: true });
}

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
