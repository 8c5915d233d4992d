import { isDeepStrictEqual } from 'node:util';
import { shownArgument } from '../../credentials.ts';
import { distinct, grouped, remembering } from '../../data.ts';
import { PoolwardenError } from '../../errors.ts';
import { type IgnitionEntry, ignitionOf } from '../../openshift/ignition.ts';
import { byDottedName } from '../../openshift/kubelet-configs.ts';
import { KUBELET_CONF, kubeletConfOf, type MachineConfig } from '../../openshift/machine-configs.ts';
import { parseDocuments } from '../../yaml.ts';

/** One thing that differs between two rendered configs: a field of a file or unit, a kernel argument, the image. */
export interface Part {
  /** The MachineConfigs that say anything about it. */
  settersAmong(configs: MachineConfig[]): MachineConfig[];
  lastWithNewValue(configs: MachineConfig[]): MachineConfig | undefined;
  lastWithOldValue(configs: MachineConfig[]): MachineConfig | undefined;
  /** If the old config had no value for it, no deletion can have caused the change. */
  hadValue: boolean;
}

const normalFormOf = remembering(ignitionOf);

/**
 * What a config says about a file, a unit or the user. The parsed config is cached, because an upgrade asks this of
 * each source for dozens of causes.
 */
function entryOf(config: MachineConfig, cause: string): IgnitionEntry | undefined {
  const ignition = normalFormOf(config);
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
  // Each of thousands of kernel arguments is a part, so no config and no list of them is read more than once.
  const partsOf = remembering((config: MachineConfig) => new Map(Object.entries(read(config)).flatMap(split)));
  const byPart = remembering((configs: MachineConfig[]) => {
    const mentions = configs.flatMap((config) => [...partsOf(config)].map(([id, value]) => ({ id, value, config })));
    return grouped(mentions, ({ id }) => id);
  });
  const before = partsOf(from);
  const after = partsOf(to);
  const lastGiving = (id: string, wanted: unknown) => (configs: MachineConfig[]) =>
    byPart(configs)
      .get(firstOf(id))
      ?.findLast(({ value }) => wanted !== undefined && isDeepStrictEqual(value, wanted))?.config;
  return distinct([...before.keys(), ...after.keys()])
    .filter((id) => !isDeepStrictEqual(before.get(id), after.get(id)))
    .map((id) => ({
      settersAmong: (configs) =>
        (id === firstOf(id) &&
          byPart(configs)
            .get(id)
            ?.map(({ config }) => config)) ||
        [],
      lastWithNewValue: lastGiving(id, after.get(id)),
      lastWithOldValue: lastGiving(id, before.get(id)),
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
  const seen = new Map<unknown, number>();
  return value.map((item) => {
    const repeat = seen.get(item) ?? 0;
    seen.set(item, repeat + 1);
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
