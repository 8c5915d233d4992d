import * as z from 'zod';
import { isTree, leavesOf } from '../data.ts';
import { PoolwardenError } from '../errors.ts';
import { parseDocuments } from '../yaml.ts';
import { MCO } from './core.ts';
import { fileText, type IgnitionFile, kubeletConfOf, type MachineConfig } from './machine-configs.ts';
import { conditions, count, type Kind, managersOf, metadataWithManagers, nameOf, section, text } from './meta.ts';
import { isPassingFault, type Pool } from './pools.ts';
import { inRelease } from './release-table.ts';
import { labelSelector, mcoMatches } from './selectors.ts';

// The CRD takes any payload. Refusing a value of the wrong type is left to the Machine Config Operator.
const setting = text.catch('');
export const kubeletConfigSpec = section({
  machineConfigPoolSelector: labelSelector.nullish(),
  tlsSecurityProfile: z.unknown().optional(),
  kubeletConfig: z
    .looseObject({ topologyManagerPolicy: setting, topologyManagerScope: setting, nodeStatusUpdateFrequency: setting })
    .nullish(),
});

const kubeletConfig = z.object({
  metadata: metadataWithManagers,
  spec: kubeletConfigSpec,
  status: section({ observedGeneration: count, conditions }),
});
export type KubeletConfig = z.output<typeof kubeletConfig>;

export const KubeletConfigs: Kind<KubeletConfig> = {
  apiVersion: `${MCO}/v1`,
  kind: 'KubeletConfig',
  plural: 'kubeletconfigs',
  schema: kubeletConfig,
};

/**
 * A ContainerRuntimeConfig is read as a KubeletConfig: only its selector and status are needed, and those are alike.
 */
export const ContainerRuntimeConfigs: Kind<KubeletConfig> = {
  ...KubeletConfigs,
  kind: 'ContainerRuntimeConfig',
  plural: 'containerruntimeconfigs',
};

export function selectsPool(config: KubeletConfig, pool: Pool): boolean {
  return mcoMatches(config.spec.machineConfigPoolSelector, pool.metadata.labels);
}

/** Whether the Machine Config Operator has accepted the current spec. The type of the last condition decides. */
export function acceptanceOf(config: KubeletConfig): 'accepted' | 'rejected' | 'pending' {
  const outcome = lastResultOf(config);
  if (outcome !== 'failed') return outcome;
  return isPassingFault(rejectionOf(config)) ? 'pending' : 'rejected';
}

/** Whether the operator has not refused the spec, but has failed at a write of its own, which it tries again. */
export function isBeingRetried(config: KubeletConfig): boolean {
  return lastResultOf(config) === 'failed' && acceptanceOf(config) === 'pending';
}

function lastResultOf({ metadata, status }: KubeletConfig): 'accepted' | 'failed' | 'pending' {
  const last = status.conditions.at(-1);
  // Releases before March 2025 leave `observedGeneration` at 0.
  if (!last || (status.observedGeneration > 0 && status.observedGeneration < metadata.generation)) return 'pending';
  return last.type === 'Failure' || (last.type === 'Accepted' && last.status === 'False') ? 'failed' : 'accepted';
}

export function rejectionOf(config: KubeletConfig): string {
  return config.status.conditions.at(-1)?.message ?? '';
}

/**
 * The number at the end of the name of this KubeletConfig's MachineConfig, such as 1 for
 * `99-worker-generated-kubelet-1`, or 0 if the name has none. Undefined until the Machine Config Operator has given it
 * a MachineConfig.
 */
export function suffixOf({ metadata }: KubeletConfig): number | undefined {
  const suffix = metadata.annotations[`${MCO}/mc-name-suffix`];
  if (suffix !== undefined) return Number(suffix) || 0;
  // One that is older than the annotation still has a finalizer, which is the name of its MachineConfig.
  const finalizer = metadata.finalizers.find((name) => name.includes('kubelet'));
  return finalizer === undefined ? undefined : Number(/-kubelet-(\d)$/.exec(finalizer)?.[1] ?? 0);
}

/**
 * The order in which their MachineConfigs are merged. The nodes get the whole kubelet.conf of the last one. A
 * KubeletConfig that has no suffix yet will get the next free one, so it comes last.
 */
function inMergeOrder(configs: KubeletConfig[]): KubeletConfig[] {
  const place = (config: KubeletConfig): string =>
    `${suffixOf(config) ?? 'next'} ${config.metadata.creationTimestamp} ${nameOf(config)}`;
  return configs.toSorted((a, b) => (place(a) < place(b) ? -1 : 1));
}

/** The KubeletConfig whose kubelet.conf a pool's nodes get. One without a payload still yields a whole file of defaults. */
export function winnerOn(pool: Pool, configs: KubeletConfig[]): KubeletConfig | undefined {
  const contenders = configs.filter(
    (config) =>
      selectsPool(config, pool) &&
      acceptanceOf(config) !== 'rejected' &&
      (config.spec.kubeletConfig || suffixOf(config) !== undefined),
  );
  return inMergeOrder(contenders).at(-1);
}

/** When the Machine Config Operator accepted the present spec. Undefined if it has not, or does not say when. */
export function acceptedAt(config: KubeletConfig): string | undefined {
  const { metadata, status } = config;
  const success = acceptanceOf(config) === 'accepted' ? status.conditions.at(-1)?.lastTransitionTime : undefined;
  // Without `observedGeneration`, the success may be that of the spec before the last edit.
  const edits = status.observedGeneration === 0 && metadata.generation > 1 ? managersOf(config, 'kubeletConfig') : [];
  return success && [success, ...edits.map(({ time }) => time)].sort().at(-1);
}

/** Such as "KubeletConfig performance-cnf (owned by PerformanceProfile cnf)". */
export function describeKubeletConfig(config: KubeletConfig): string {
  const [owner] = config.metadata.ownerReferences;
  return `KubeletConfig ${nameOf(config)}${owner ? ` (owned by ${owner.kind} ${owner.name})` : ''}`;
}

/** Where a person must put a setting so that it gets into this KubeletConfig. An owner would undo a direct edit. */
export function whereToEdit(config: KubeletConfig): string {
  const [owner] = config.metadata.ownerReferences;
  if (!owner) return `KubeletConfig ${nameOf(config)}`;
  const place = owner.kind === 'PerformanceProfile' ? 'the annotation kubeletconfig.experimental of ' : '';
  return `${place}${owner.kind} ${owner.name}, which owns KubeletConfig ${nameOf(config)}`;
}

/**
 * These settings are written to a separate file, and not to kubelet.conf. A later KubeletConfig replaces that file only
 * if it also sets one of them.
 */
export const IN_OWN_FILE = ['systemReserved.cpu', 'systemReserved.memory', 'systemReserved.ephemeral-storage'];

const DROP_IN_FOLDER = '/etc/openshift/kubelet.conf.d/';
const NAMES = ['topologyManagerPolicy', 'topologyManagerScope', 'nodeStatusUpdateFrequency'] as const;
type Name = (typeof NAMES)[number];

const value = z.string().nullish();
const dropIn = z.object({
  topologyManagerPolicy: value,
  topologyManagerScope: value,
  nodeStatusUpdateFrequency: value,
});

/** What a kubelet runs with. An unset value is "". */
export interface KubeletSettings {
  values: Record<Name, string>;
  /** For each value that a drop-in sets, the path of that file. */
  dropIns: Partial<Record<Name, string>>;
}

/** kubelet.conf with the drop-ins laid over it. Undefined if the rendered config has no kubelet.conf. */
export function kubeletSettingsOf(rendered: MachineConfig): KubeletSettings | undefined {
  const conf = kubeletConfOf(rendered);
  if (!conf) return undefined;
  const settings: KubeletSettings = { values: { ...conf.values }, dropIns: {} };
  for (const file of dropInsOf(rendered)) {
    const origin = `${file.path} in MachineConfig ${nameOf(rendered)}`;
    const { data } = dropIn.safeParse(parseDocuments(fileText(file, rendered), origin)[0] ?? {});
    if (!data) throw new PoolwardenError('BadData', `Cannot read ${origin}: it is not a KubeletConfiguration.`);
    for (const name of NAMES.filter((candidate) => data[candidate] !== undefined)) {
      settings.values[name] = data[name] ?? '';
      settings.dropIns[name] = file.path;
    }
  }
  return settings;
}

/** In the order in which the kubelet walks the folder. Before 4.21 it does not read the folder at all. */
function dropInsOf(rendered: MachineConfig): IgnitionFile[] {
  if (inRelease(rendered, 'readsKubeletDropIns') === false) return [];
  const order = ({ path }: IgnitionFile): string => path.replaceAll('/', '\0');
  return rendered.spec.config.storage.files
    .filter(({ path }) => path.startsWith(DROP_IN_FOLDER) && path.endsWith('.conf'))
    .sort((a, b) => (order(a) < order(b) ? -1 : 1));
}

/** The kubelet settings that have a value, by dotted name, such as `evictionHard.memory.available`. */
export function byDottedName(settings: unknown): [string, unknown][] {
  return leavesOf(isTree(settings) ? settings : {}).filter(([, setting]) => (setting ?? '') !== '');
}
