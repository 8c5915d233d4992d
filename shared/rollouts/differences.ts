import { isDeepStrictEqual } from 'node:util';
import { shownArgument } from '../credentials.ts';
import { digest, distinct, remembering } from '../data.ts';
import type { PoolwardenError } from '../errors.ts';
import { type Ignition, type IgnitionEntry, ignitionOf } from '../openshift/ignition.ts';
import { areFilesStripped, isRedacted, type MachineConfig, strippedFrom } from '../openshift/machine-configs.ts';
import { invalidFiles } from './config-flaws.ts';

/** What a node's daemon finds different between two rendered configs. Names only: the contents may be secret. */
interface Differences {
  fields: string[];
  files: string[];
  units: string[];
  /** Set if the same units come in another order. */
  areUnitsReordered?: boolean;
  passwd: boolean;
  unreconcilable: string[];
  /** Set if a dump hides part of a config. The differences above are then real, but there may be more. */
  gap?: PoolwardenError;
}

const NONE: Differences = { fields: [], files: [], units: [], passwd: false, unreconcilable: [] };

const comparisons = remembering((from: MachineConfig) => remembering((to: MachineConfig) => compare(from, to)));

/** A function keeps rendered configs between events, so it compares each pair only once. */
export function differences(from: MachineConfig, to: MachineConfig): Differences {
  return comparisons(from)(to);
}

function compare(from: MachineConfig, to: MachineConfig): Differences {
  const blank = [from, to].find(isBlank);
  if (blank) return { ...NONE, gap: strippedFrom(blank, 'its spec') };

  const before = ignitionOf(from);
  const after = ignitionOf(to);
  const fields = changedImageFields(from, to);
  const units = changedEntries(before.units, after.units, 'name');
  const withoutFiles = [from, to].find(areFilesStripped);
  if (withoutFiles) {
    const showsUnits = before.units.length > 0 && after.units.length > 0;
    return { ...NONE, fields, units: showsUnits ? units : [], gap: strippedFrom(withoutFiles, 'its files') };
  }
  const redacted = [from, to].find(hasRedactions);
  return {
    fields,
    files: changedEntries(before.files, after.files, 'path'),
    units,
    areUnitsReordered: units.length === 0 && before.units.some(({ name }, index) => name !== after.units[index]?.name),
    passwd: !isDeepStrictEqual(before.users, after.users),
    unreconcilable: [...(from.spec.fips === to.spec.fips ? [] : ['fips']), ...whyUnreconcilable(before, after)],
    gap: redacted && strippedFrom(redacted, 'the contents of its files, which are redacted'),
  };
}

/** What a dump hides of one config. Undefined if the config is whole. */
export function gapIn(config: MachineConfig): PoolwardenError | undefined {
  const mayHide = isBlank(config) || areFilesStripped(config) || hasRedactions(config);
  return mayHide ? differences(config, config).gap : undefined;
}

function isBlank({ spec: { config, ...fields }, mayBeStripped }: MachineConfig): boolean {
  const hasField = Object.values(fields).some((value) => (Array.isArray(value) ? value.length > 0 : value));
  return !!mayBeStripped && !hasField && !config.ignition.version && config.storage.files.length === 0;
}

function hasRedactions({ spec: { config }, mayBeStripped }: MachineConfig): boolean {
  return !!mayBeStripped && [...config.storage.files, ...config.systemd.units].some(isRedacted);
}

/** Compares entries without decoding them, as the node's daemon does. The same text in another encoding is a change. */
function changedEntries(before: IgnitionEntry[], after: IgnitionEntry[], idKey: string): string[] {
  const [was, is] = [before, after].map((entries) => new Map(entries.map((entry) => [String(entry[idKey]), entry])));
  return distinct([...before, ...after].map((entry) => String(entry[idKey])))
    .filter((id) => isVisiblyDifferent(was?.get(id), is?.get(id)))
    .sort();
}

function isVisiblyDifferent(before: IgnitionEntry | undefined, after: IgnitionEntry | undefined): boolean {
  // If only one side is redacted, the contents cannot be compared, so only the other fields are.
  if (before && after && isRedacted(before) !== isRedacted(after)) {
    return !isDeepStrictEqual({ ...before, contents: null }, { ...after, contents: null });
  }
  return !isDeepStrictEqual(before, after);
}

const FORCE_FILE = '/run/machine-config-daemon-force';

/** The parts of an Ignition config that the daemon refuses to apply, or fails on. */
function whyUnreconcilable(before: Ignition, after: Ignition): string[] {
  const sections = changedKeys(before.fixedAtInstall, after.fixedAtInstall).filter(
    // Taking the last link away is allowed.
    (name) => name !== 'storage.links' || after.fixedAtInstall[name] !== undefined,
  );
  const users = isDeepStrictEqual(before.users, after.users) ? [] : after.users.flatMap(whyUserIsRefused);
  const allowed = after.files.filter((file) => whyFileIsRefused(file).length === 0);
  const invalid = invalidFiles(allowed, after.units).map(({ path, flaw }) => `${path} (${flaw})`);
  return [...sections, ...users, ...after.files.flatMap(whyFileIsRefused), ...invalid];
}

/** If anything about the users changes, the daemon checks every user in the new config. */
function whyUserIsRefused({ name, sshAuthorizedKeys, passwordHash, ...others }: IgnitionEntry): string[] {
  if (name !== 'core') return [`user ${name}`];
  const fields = Object.keys(others);
  if (fields.length > 0) return [`user core (${fields.join(', ')})`];
  return sshAuthorizedKeys === undefined && passwordHash === undefined ? ['user core (no key and no password)'] : [];
}

/** The daemon refuses these files even if they have not changed. */
function whyFileIsRefused({ path, append }: IgnitionEntry): string[] {
  if (append !== undefined) return [`${path} (append)`];
  return path === FORCE_FILE ? [FORCE_FILE] : [];
}

/** The fields that go into an image. Order and repeats in the lists count. */
function imageFields({ spec }: MachineConfig): Record<string, unknown> {
  const { osImageURL, kernelType, extensions, kernelArguments } = spec;
  return { osImageURL, kernelType: kernelType || 'default', extensions, kernelArguments };
}

/**
 * Clusters store it, so it must come out the same in every release.
 * Credentials are left out, because anyone could test guesses against it.
 */
export function imageHash(config: MachineConfig): string {
  const kernelArguments = config.spec.kernelArguments.map((argument) => shownArgument(argument));
  return digest({ ...imageFields(config), kernelArguments });
}

export function changedImageFields(from: MachineConfig, to: MachineConfig): string[] {
  return changedKeys(imageFields(from), imageFields(to));
}

function changedKeys(before: Record<string, unknown>, after: Record<string, unknown>): string[] {
  return Object.keys(after).filter((key) => !isDeepStrictEqual(before[key], after[key]));
}
