import * as z from 'zod';
import { decodeText } from '../data.ts';
import { PoolwardenError } from '../errors.ts';
import { parseDocuments } from '../yaml.ts';
import { MCO, mcoAnnotation } from './core.ts';
import { decodeContents } from './data-url.ts';
import { flag, type Kind, listOf, metadata, nameOf, section, text } from './meta.ts';

export const KUBELET_CONF = '/etc/kubernetes/kubelet.conf';

// Entries keep every field, as the node's daemon compares them whole. These paths are the same in Ignition 2 and 3.
const file = z.looseObject({
  path: z.string(),
  contents: z.looseObject({ source: z.string().nullish(), compression: z.string().nullish() }).nullish(),
});
export type IgnitionFile = z.output<typeof file>;
const named = listOf(z.looseObject({ name: z.string() }));
const opaque = listOf(z.unknown());

const machineConfig = z.object({
  metadata,
  spec: section({
    osImageURL: text,
    kernelType: text,
    kernelArguments: listOf(z.string()),
    extensions: listOf(z.string()),
    fips: flag,
    config: section({
      ignition: section({ version: text }),
      kernelArguments: section({ shouldExist: opaque, shouldNotExist: opaque }),
      passwd: section({ users: named, groups: opaque }),
      systemd: section({ units: named }),
      storage: section({
        files: listOf(file),
        disks: opaque,
        filesystems: opaque,
        raid: opaque,
        directories: opaque,
        links: opaque,
      }),
    }),
  }),
});
export type MachineConfig = z.output<typeof machineConfig>;

export const MachineConfigs: Kind<MachineConfig> = {
  apiVersion: `${MCO}/v1`,
  kind: 'MachineConfig',
  plural: 'machineconfigs',
  schema: machineConfig,
  bulky: true,
};

export function fileText({ path, contents }: IgnitionFile, config: MachineConfig): string {
  const origin = `${path} in MachineConfig ${nameOf(config)}`;
  return decodeText(decodeContents(contents?.source ?? '', contents?.compression ?? '', origin));
}

const kubeletValues = z.looseObject({
  topologyManagerPolicy: text,
  topologyManagerScope: text,
  nodeStatusUpdateFrequency: text,
});

export interface KubeletConf {
  /** Its place in `storage.files`. */
  index: number;
  file: IgnitionFile;
  text: string;
  values: z.output<typeof kubeletValues>;
}

/** Undefined if the config has no such file. Throws if it has one that cannot be read. */
export function kubeletConfOf(config: MachineConfig): KubeletConf | undefined {
  const { files } = config.spec.config.storage;
  const index = files.findLastIndex(({ path }) => path === KUBELET_CONF);
  const found = files[index];
  if (!found) return undefined;
  const content = fileText(found, config);
  const origin = `${KUBELET_CONF} in MachineConfig ${nameOf(config)}`;
  const { data: values } = kubeletValues.safeParse(parseDocuments(content, origin)[0]);
  if (!values) throw new PoolwardenError('BadData', `Cannot read ${origin}: it is no KubeletConfiguration.`);
  return { index, file: found, text: content, values };
}

export function requireKubeletConf(config: MachineConfig): KubeletConf {
  const conf = kubeletConfOf(config);
  if (!conf) throw new PoolwardenError('BadData', `MachineConfig ${nameOf(config)} has no ${KUBELET_CONF}.`);
  return conf;
}

/** The OpenShift release of a rendered config, such as `4.18.5`. Empty if the config does not say. */
export function openShiftReleaseOf(config: MachineConfig): string {
  return mcoAnnotation(config, 'release-image-version');
}

/** Whether a rendered config is of release 4.`minor` or later. Undefined if the config does not say. */
export function isAtLeast(config: MachineConfig, minor: number): boolean | undefined {
  const [, major, itsMinor] = /^(\d+)\.(\d+)/.exec(openShiftReleaseOf(config)) ?? [];
  return major === undefined ? undefined : Number(major) > 4 || (Number(major) === 4 && Number(itsMinor) >= minor);
}
