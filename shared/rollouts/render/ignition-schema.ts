import * as z from 'zod';
import { withKeys } from '../../data.ts';

// Ignition 3.5. Parsing drops the keys that are not listed here, as Ignition does.
const string = z.string().nullish();
const integer = z.number().int().nullish();
const boolean = z.boolean().nullish();
const strings = z.array(z.string()).nullish();
const part = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).nullish();
const parts = <Shape extends z.ZodRawShape>(shape: Shape) => z.array(z.object(shape)).nullish();

const resource = {
  source: string,
  compression: string,
  httpHeaders: parts({ name: z.string(), value: string }),
  verification: part({ hash: string }),
};
const owner = part({ id: integer, name: string });
const node = { path: z.string(), overwrite: boolean, user: owner, group: owner };

const partition = {
  label: string,
  number: integer,
  sizeMiB: integer,
  startMiB: integer,
  typeGuid: string,
  guid: string,
  wipePartitionEntry: boolean,
  shouldExist: boolean,
  resize: boolean,
};
const volume = { label: string, uuid: string, options: strings };

const storage = part({
  files: parts({ ...node, mode: integer, contents: part(resource), append: parts(resource) }),
  directories: parts({ ...node, mode: integer }),
  links: parts({ ...node, target: string, hard: boolean }),
  disks: parts({ device: z.string(), wipeTable: boolean, partitions: parts(partition) }),
  raid: parts({ name: z.string(), level: string, devices: strings, spares: integer, options: strings }),
  filesystems: parts({
    ...volume,
    device: z.string(),
    format: string,
    path: string,
    wipeFilesystem: boolean,
    mountOptions: strings,
  }),
  luks: parts({
    ...volume,
    name: z.string(),
    device: string,
    keyFile: part(resource),
    wipeVolume: boolean,
    discard: boolean,
    openOptions: strings,
    cex: part({ enabled: boolean }),
    clevis: part({
      tpm2: boolean,
      threshold: integer,
      tang: parts({ url: string, thumbprint: string, advertisement: string }),
      custom: part({ pin: string, config: string, needsNetwork: boolean }),
    }),
  }),
});

const account = { name: z.string(), passwordHash: string, system: boolean, shouldExist: boolean };
const user = {
  ...account,
  sshAuthorizedKeys: strings,
  uid: integer,
  gecos: string,
  homeDir: string,
  noCreateHome: boolean,
  primaryGroup: string,
  groups: strings,
  noUserGroup: boolean,
  noLogInit: boolean,
  shell: string,
};
const text = { name: z.string(), contents: string };

export const ignitionConfig = z.object({
  ignition: part({
    version: string,
    config: part({ merge: parts(resource), replace: part(resource) }),
    timeouts: part({ httpResponseHeaders: integer, httpTotal: integer }),
    security: part({ tls: part({ certificateAuthorities: parts(resource) }) }),
    proxy: part({ httpProxy: string, httpsProxy: string, noProxy: strings }),
  }),
  kernelArguments: part({ shouldExist: strings, shouldNotExist: strings }),
  passwd: part({ users: parts(user), groups: parts({ ...account, gid: integer }) }),
  storage,
  systemd: part({ units: parts({ ...text, enabled: boolean, mask: boolean, dropins: parts(text) }) }),
});
export type IgnitionConfig = z.output<typeof ignitionConfig>;

export type FileEntry = NonNullable<NonNullable<IgnitionConfig['storage']>['files']>[number];
export type UnitEntry = NonNullable<NonNullable<IgnitionConfig['systemd']>['units']>[number];

export function filesOf(config: IgnitionConfig | undefined): FileEntry[] {
  return config?.storage?.files ?? [];
}

export function unitsOf(config: IgnitionConfig | undefined): UnitEntry[] {
  return config?.systemd?.units ?? [];
}

const ONLY_IN_VERSION_2 = ['filesystem', 'enable', 'networkd'];
/** The first 3.x that has a key. An earlier version drops it, like any key that it does not know. */
const ADDED_IN = new Map(
  Object.entries({
    ...{ httpHeaders: 1, proxy: 1, mountOptions: 1, luks: 2, resize: 2, kernelArguments: 3 },
    ...{ discard: 4, openOptions: 4, advertisement: 4, cex: 5 },
  }),
);

function keysOf(schema: unknown): string[] {
  if (schema instanceof z.ZodObject)
    return Object.entries(schema.shape).flatMap(([key, field]) => [key, ...keysOf(field)]);
  const isWrapper = schema instanceof z.ZodOptional || schema instanceof z.ZodNullable || schema instanceof z.ZodArray;
  return isWrapper ? keysOf(schema.unwrap()) : [];
}

const folded = (key: string): string => key.normalize('NFKC').toLowerCase();
const SPELLINGS = new Map([...keysOf(ignitionConfig), ...ONLY_IN_VERSION_2].map((key) => [folded(key), key]));

/** The usual spelling of a key. Undefined if Ignition does not have it. */
export function usualKey(key: string): string | undefined {
  return SPELLINGS.get(folded(key));
}

/** Ignition takes its keys in any letter case. `repeated` is a key that one object has in two spellings. */
export function inUsualSpelling(raw: unknown): { config: unknown; repeated?: string } {
  let repeated: string | undefined;
  const config = withKeys(raw, (key, tree) => {
    const usual = usualKey(key) ?? key;
    if (usual !== key && Object.keys(tree).some((other) => other !== key && folded(other) === folded(key)))
      repeated = usual;
    return usual;
  });
  return { config, repeated };
}

export function withoutLaterKeys(config: unknown, minor: number): unknown {
  return withKeys(config, (key) => ((ADDED_IN.get(key) ?? 0) > minor ? undefined : key));
}
