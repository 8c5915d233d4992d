import { isDeepStrictEqual } from 'node:util';
import { distinct } from '../../data.ts';
import { type Entry, type Ignition, ignitionOf } from '../../openshift/ignition.ts';
import type { MachineConfig } from '../../openshift/machine-configs.ts';
import { isSpecField, valueOfField } from './values.ts';

/** One thing that differs between two rendered configs: a field of a file or unit, a kernel argument, the image. */
export interface Part {
  /** What a MachineConfig gives for it. Undefined if it leaves it to the others. */
  givenBy(config: MachineConfig): unknown;
}

const normalForms = new WeakMap<MachineConfig, Ignition>();

/** What a config says about a file, a unit or the user. An upgrade asks this of each source for dozens of causes. */
function entryOf(config: MachineConfig, cause: string): Entry | undefined {
  const ignition = normalForms.get(config) ?? ignitionOf(config);
  normalForms.set(config, ignition);
  if (cause === 'passwd') return ignition.users[0];
  return ignition.files.findLast(({ path }) => path === cause) ?? ignition.units.findLast(({ name }) => name === cause);
}

/** The operator merges field by field and item by item, so one change can have several sources. */
export function changedParts(cause: string, from: MachineConfig, to: MachineConfig): Part[] {
  const read = (config: MachineConfig): Entry => {
    if (!isSpecField(cause)) return entryOf(config, cause) ?? {};
    const value = valueOfField(config, cause);
    return value && value !== 'default' ? { [cause]: value } : {};
  };
  const partsOf = (config: MachineConfig): Map<string, unknown> => new Map(Object.entries(read(config)).flatMap(split));
  const [before, after] = [partsOf(from), partsOf(to)];
  return distinct([...before.keys(), ...after.keys()])
    .filter((id) => !isDeepStrictEqual(before.get(id), after.get(id)))
    .map((id) => ({ givenBy: (config) => partsOf(config).get(id) }));
}

function split([key, value]: [string, unknown]): [string, unknown][] {
  // The renderer fills in `overwrite` by itself, and treats `compression` differently from release to release.
  if (key === 'overwrite') return [];
  if (key === 'contents' && typeof value === 'object') return [[key, (value as Entry).source]];
  if (!Array.isArray(value)) return [[key, value]];
  return value.map((item) => [`${key} ${typeof item === 'object' ? item.name : item}`, item]);
}
