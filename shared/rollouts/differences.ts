import { isDeepStrictEqual } from 'node:util';
import { distinct } from '../data.ts';
import type { PoolwardenError } from '../errors.ts';
import { type IgnitionEntry, ignitionOf } from '../openshift/ignition.ts';
import { areFilesStripped, isRedacted, type MachineConfig, strippedFrom } from '../openshift/machine-configs.ts';
import { changedImageFields } from './image-fields.ts';
import { whyUnreconcilable } from './unreconcilable.ts';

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

export function differences(from: MachineConfig, to: MachineConfig): Differences {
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
