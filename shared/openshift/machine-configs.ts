import { gunzipSync } from 'node:zlib';
import * as z from 'zod';
import { decodeText, remembering } from '../data.ts';
import { messageOf, PoolwardenError } from '../errors.ts';
import { shellWord } from '../text.ts';
import { parseDocuments } from '../yaml.ts';
import { MCO, mcoAnnotation } from './core.ts';
import { flag, type Kind, type KubeObject, listOf, metadata, nameOf, onlyMetadataOf, section, text } from './meta.ts';

export const KUBELET_CONF = '/etc/kubernetes/kubelet.conf';

// Entries keep every field, as the node's daemon compares them whole. These paths are the same in Ignition 2 and 3.
const file = z.looseObject({
  path: z.string(),
  contents: z
    .union([
      z.looseObject({ source: z.string().nullish(), compression: z.string().nullish() }),
      // Some tools put a word in place of the whole object.
      z.string().transform((word) => ({ _REDACTED: word, source: undefined, compression: undefined })),
    ])
    .nullish(),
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
export type MachineConfig = z.output<typeof machineConfig> & KubeObject;

export const MachineConfigs: Kind<MachineConfig> = {
  apiVersion: `${MCO}/v1`,
  kind: 'MachineConfig',
  plural: 'machineconfigs',
  schema: machineConfig,
  bulky: true,
  checksVersionFirst: true,
};

/** MachineConfigs with their metadata only, for listing them. Whole rendered configs are large, and hold secrets. */
export const MachineConfigNames: Kind = { ...onlyMetadataOf(MachineConfigs), bulky: false };

/**
 * Whether the files were taken out of a dumped config, as an Insights archive does. A real rendered or generated config
 * always has some files.
 */
export function areFilesStripped({ spec, mayBeStripped }: MachineConfig): boolean {
  return !!mayBeStripped && spec.config.storage.files.every(({ contents }) => !contents);
}

/** Whether a tool such as `mco-sanitize` has put a marker in place of a file's or a unit's contents. */
export function isRedacted({ contents }: Record<string, unknown>): boolean {
  if (typeof contents === 'object' && contents && '_REDACTED' in contents) return true;
  const content = typeof contents === 'object' && contents && 'source' in contents ? contents.source : contents;
  return typeof content === 'string' && /^(data:[^,]{0,60},)?\W?redacted\W?$/i.test(content);
}

/** Says what was taken out of a config in a dump, and how to get it whole. */
export function strippedFrom(config: MachineConfig, what: string): PoolwardenError {
  const cure = `Add the output of: oc get machineconfig ${shellWord(nameOf(config))} -o yaml`;
  return new PoolwardenError('NotCollected', `MachineConfig ${nameOf(config)} was saved without ${what}. ${cure}`);
}

export function fileText(file: IgnitionFile, config: MachineConfig): string {
  const { path, contents } = file;
  if (config.mayBeStripped && isRedacted(file)) throw strippedFrom(config, `the contents of ${path}`);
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
export const kubeletConfOf = remembering(readKubeletConf);

function readKubeletConf(config: MachineConfig): KubeletConf | undefined {
  if (areFilesStripped(config)) throw strippedFrom(config, 'its files');
  const { files } = config.spec.config.storage;
  const index = files.findLastIndex(({ path }) => path === KUBELET_CONF);
  const found = files[index];
  if (!found) return undefined;
  const content = fileText(found, config);
  const origin = `${KUBELET_CONF} in MachineConfig ${nameOf(config)}`;
  const { data: values } = kubeletValues.safeParse(parseDocuments(content, origin)[0]);
  if (!values) throw new PoolwardenError('BadData', `Cannot read ${origin}: it is not a KubeletConfiguration.`);
  return { index, file: found, text: content, values };
}

export function requireKubeletConf(config: MachineConfig): KubeletConf {
  const conf = kubeletConfOf(config);
  if (!conf) throw new PoolwardenError('BadData', `MachineConfig ${nameOf(config)} has no ${KUBELET_CONF}.`);
  return conf;
}

/** The version of the operator that generated this config. Empty if a person or another operator wrote it. */
export function generatorOf(config: KubeObject): string {
  return mcoAnnotation(config, 'generated-by-controller-version');
}

const MAX_UNPACKED_BYTES = 4 * 1024 * 1024;

/** The bytes of an Ignition file's `contents`. An error names `origin` and the cause, but never the content. */
export function decodeContents(source: string, compression: string, origin: string): Buffer {
  const refuse = (cause: string): never => {
    throw new PoolwardenError('BadData', `Cannot read ${origin}: ${cause}.`);
  };
  const comma = source.indexOf(',');
  if (!source.startsWith('data:') || comma < 0) refuse('its source is not a data URL');
  const payload = source.slice(comma + 1);
  if (/%(?![0-9a-f]{2})/i.test(payload)) refuse('its percent-encoding is broken');

  let bytes = percentDecode(payload);
  if (source.slice(0, comma).endsWith(';base64')) {
    const encoded = bytes.toString('latin1').replace(/\s/g, '');
    bytes = Buffer.from(encoded, 'base64');
    // Node skips whatever is not base64, so only a round trip shows damage.
    if (bytes.toString('base64url').length !== encoded.replace(/={1,2}$/, '').length) refuse('its base64 is broken');
  }
  if (compression && compression !== 'gzip') refuse('its compression is not gzip');
  try {
    if (compression) bytes = gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES });
  } catch (error) {
    refuse(error instanceof RangeError ? 'it is over 4 MiB unpacked' : `its gzip is broken (${messageOf(error)})`);
  }
  return bytes.length > MAX_UNPACKED_BYTES ? refuse('it is over 4 MiB unpacked') : bytes;
}

/** False also for a source that is too large or too damaged to tell. */
export function isBrokenGzip(source: string): boolean {
  try {
    gunzipSync(decodeContents(source, '', 'the file'), { maxOutputLength: MAX_UNPACKED_BYTES });
    return false;
  } catch (error) {
    return !(error instanceof RangeError || error instanceof PoolwardenError);
  }
}

// Decodes to bytes, because gzipped content is not UTF-8. A "+" stays a plus sign, and is not a space.
function percentDecode(payload: string): Buffer {
  const raw = Buffer.from(payload).toString('latin1');
  return Buffer.from(
    raw.replace(/%(..)/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16))),
    'latin1',
  );
}
