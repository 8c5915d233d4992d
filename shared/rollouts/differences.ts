import { isDeepStrictEqual } from 'node:util';
import { digest, distinct } from '../data.ts';
import type { MachineConfig } from '../openshift/machine-configs.ts';

/** The fields that go into an image. Order and repeats in the lists count. */
function imageFields({ spec }: MachineConfig): Record<string, unknown> {
  const { osImageURL, kernelType, extensions, kernelArguments } = spec;
  return { osImageURL, kernelType: kernelType || 'default', extensions, kernelArguments };
}

/** Clusters store it, so it must come out the same in every release. */
export function imageHash(config: MachineConfig): string {
  return digest(imageFields(config));
}

export function changedImageFields(from: MachineConfig, to: MachineConfig): string[] {
  return changedKeys(imageFields(from), imageFields(to));
}

/** Names only: the contents may be secret. */
export interface Differences {
  fields: string[];
  files: string[];
  units: string[];
  sshKeys: boolean;
  unreconcilable: string[];
}

export function differences(from: MachineConfig, to: MachineConfig): Differences {
  const [before, after] = [from.spec.config, to.spec.config];
  const files = changedEntries(before.storage.files, after.storage.files, ({ path }) => path);
  const users = changedEntries(before.passwd.users, after.passwd.users, ({ name }) => name);
  const appended = after.storage.files.filter(
    ({ path, append }) => files.includes(path) && (Array.isArray(append) ? append.length > 0 : append),
  );
  return {
    fields: changedImageFields(from, to),
    files,
    units: changedEntries(before.systemd.units, after.systemd.units, ({ name }) => name),
    sshKeys: users.length > 0,
    unreconcilable: [
      ...changedKeys(fixedAtInstall(from), fixedAtInstall(to)),
      ...users.filter((name) => name !== 'core').map((name) => `user ${name}`),
      ...appended.map(({ path }) => `${path} (append)`),
    ],
  };
}

function fixedAtInstall({ spec: { fips, config } }: MachineConfig): Record<string, unknown> {
  const { files: _, ...storage } = config.storage;
  const sections = Object.entries(storage).map(([name, value]) => [`storage.${name}`, value]);
  return {
    fips,
    ...Object.fromEntries(sections),
    'passwd.groups': config.passwd.groups,
    'ignition kernelArguments': config.kernelArguments,
  };
}

function changedKeys(before: Record<string, unknown>, after: Record<string, unknown>): string[] {
  return Object.keys(after).filter((key) => !isDeepStrictEqual(before[key], after[key]));
}

/** Undecoded, as the node's daemon compares them: the same text in another encoding is a change. */
function changedEntries<T>(before: T[], after: T[], idOf: (entry: T) => string): string[] {
  const [was, is] = [before, after].map((entries) => new Map(entries.map((entry) => [idOf(entry), entry])));
  return distinct([...before, ...after].map(idOf))
    .filter((id) => !isDeepStrictEqual(was?.get(id), is?.get(id)))
    .sort();
}
