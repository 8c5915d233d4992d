import { isDeepStrictEqual } from 'node:util';
import { shownArgument } from '../../credentials.ts';
import { distinct, grouped } from '../../data.ts';
import { PoolwardenError } from '../../errors.ts';
import { type Ignition, type IgnitionEntry, ignitionOf } from '../../openshift/ignition.ts';
import { byDottedName } from '../../openshift/kubelet-configs.ts';
import type { MachineConfig } from '../../openshift/machine-configs.ts';
import { KUBELET_CONF, kubeletConfOf } from '../../openshift/machine-configs.ts';
import { parseDocuments } from '../../yaml.ts';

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

export interface Values {
  before: unknown;
  after: unknown;
}

const SPEC_FIELDS = ['kernelArguments', 'extensions', 'kernelType', 'osImageURL', 'fips'] as const;
type SpecField = (typeof SPEC_FIELDS)[number];

function isSpecField(cause: string): cause is SpecField {
  return (SPEC_FIELDS as readonly string[]).includes(cause);
}

function valueOfField({ spec }: MachineConfig, field: SpecField): string | string[] | boolean {
  return field === 'kernelType' ? spec.kernelType || 'default' : spec[field];
}

/**
 * The old and the new value of a change, for the few causes that hold no secret. It is the one place that lets a value
 * out of a rendered config. Of kubelet.conf it gives only the settings that differ, with null for one that is unset.
 */
export function valuesOf(cause: string, from: MachineConfig, to: MachineConfig): Values | undefined {
  if (cause === 'kernelArguments') return shownArguments(from.spec.kernelArguments, to.spec.kernelArguments);
  if (isSpecField(cause))
    return { before: shown(cause, valueOfField(from, cause)), after: shown(cause, valueOfField(to, cause)) };
  const [before, after] = cause === KUBELET_CONF ? [from, to].map(kubeletSettingsIn) : [];
  return before && after && changedSettings(before, after);
}

/** Arguments that differ only in a credential are numbered, so that a changed credential still shows as a change. */
function shownArguments(before: string[], after: string[]): Values {
  const lookAlikes = grouped(distinct([...before, ...after]), (argument) => shownArgument(argument));
  const show = (argument: string): string => {
    const index = lookAlikes.get(shownArgument(argument))?.indexOf(argument);
    return shownArgument(argument, index ? String(index + 1) : '');
  };
  return { before: before.map(show), after: after.map(show) };
}

function changedSettings(before: Map<string, unknown>, after: Map<string, unknown>): Values {
  const changed = distinct([...before.keys(), ...after.keys()])
    .filter((name) => !isDeepStrictEqual(before.get(name), after.get(name)))
    .sort();
  const pick = (settings: Map<string, unknown>): object =>
    Object.fromEntries(changed.map((name) => [name, settings.has(name) ? shown(name, settings.get(name)) : null]));
  return { before: pick(before), after: pick(after) };
}

/** The URL of static pods and its headers are likely to hold credentials. Any other URL may have a login too. */
export function shown(name: string, value: unknown): unknown {
  if (name.startsWith('staticPodURL')) return '(not shown)';
  return typeof value === 'string' ? shownArgument(value) : value;
}

function kubeletSettingsIn(config: MachineConfig): Map<string, unknown> | undefined {
  try {
    const conf = kubeletConfOf(config);
    const settings = conf && byDottedName(parseDocuments(conf.text, KUBELET_CONF)[0]);
    return settings && new Map(settings);
  } catch (error) {
    // The change is still shown, by its name.
    if (error instanceof PoolwardenError) return undefined;
    throw error;
  }
}
