import { isDeepStrictEqual } from 'node:util';
import { distinct } from '../../data.ts';
import { type Ignition, type IgnitionEntry, ignitionOf } from '../../openshift/ignition.ts';
import type { MachineConfig } from '../../openshift/machine-configs.ts';
import { isSpecField, valueOfField } from './values.ts';

/** One thing that differs between two rendered configs: a field of a file or unit, a kernel argument, the image. */
export interface Part {
  /** Whether a MachineConfig says anything about it. */
  isSetBy(config: MachineConfig): boolean;
  givesNewValue(config: MachineConfig): boolean;
  givesOldValue(config: MachineConfig): boolean;
  /** If the old config had no value for it, no deletion can have caused the change. */
  hadValue: boolean;
}

const normalForms = new WeakMap<MachineConfig, Ignition>();

/**
 * What a config says about a file, a unit or the user. The parsed config is cached, because an upgrade asks this of
 * each source for dozens of causes.
 */
function entryOf(config: MachineConfig, cause: string): IgnitionEntry | undefined {
  const ignition = normalForms.get(config) ?? ignitionOf(config);
  normalForms.set(config, ignition);
  if (cause === 'passwd') return ignition.users[0];
  return ignition.files.findLast(({ path }) => path === cause) ?? ignition.units.findLast(({ name }) => name === cause);
}

/** The operator merges field by field and item by item, so one change can have several sources. */
export function changedParts(cause: string, from: MachineConfig, to: MachineConfig): Part[] {
  const read = (config: MachineConfig): IgnitionEntry => {
    if (!isSpecField(cause)) return entryOf(config, cause) ?? {};
    const value = valueOfField(config, cause);
    return value && value !== 'default' ? { [cause]: value } : {};
  };
  const partsOf = (config: MachineConfig): Map<string, unknown> => new Map(Object.entries(read(config)).flatMap(split));
  const before = partsOf(from);
  const after = partsOf(to);
  const gives = (id: string, value: unknown) => (config: MachineConfig) =>
    value !== undefined && isDeepStrictEqual(partsOf(config).get(firstOf(id)), value);
  return distinct([...before.keys(), ...after.keys()])
    .filter((id) => !isDeepStrictEqual(before.get(id), after.get(id)))
    .map((id) => ({
      isSetBy: (config) => id === firstOf(id) && partsOf(config).has(id),
      givesNewValue: gives(id, after.get(id)),
      givesOldValue: gives(id, before.get(id)),
      hadValue: before.has(id),
    }));
}

/**
 * A repeated list item is a separate part, because repeating a kernel argument also causes a reboot. Any config that
 * has the item can be the source of the repeat.
 */
const REPEAT = '\0';
const firstOf = (id: string): string => id.split(REPEAT, 1)[0] ?? id;

function split([key, value]: [string, unknown]): [string, unknown][] {
  // The renderer fills in `overwrite` by itself, and treats `compression` differently from release to release.
  if (key === 'overwrite') return [];
  if (key === 'contents' && typeof value === 'object') return [[key, (value as IgnitionEntry).source]];
  if (!Array.isArray(value)) return [[key, value]];
  return value.map((item, index) => {
    const repeat = value.indexOf(item) === index ? 0 : value.slice(0, index).filter((other) => other === item).length;
    return [`${key} ${typeof item === 'object' ? item.name : item}${repeat > 0 ? REPEAT + repeat : ''}`, item];
  });
}
