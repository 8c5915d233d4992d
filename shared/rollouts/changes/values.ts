import { isDeepStrictEqual } from 'node:util';
import { shownArgument } from '../../credentials.ts';
import { distinct, grouped } from '../../data.ts';
import { PoolwardenError } from '../../errors.ts';
import { byDottedName } from '../../openshift/kubelet-configs.ts';
import { KUBELET_CONF, kubeletConfOf, type MachineConfig } from '../../openshift/machine-configs.ts';
import { parseDocuments } from '../../yaml.ts';

export interface Values {
  before: unknown;
  after: unknown;
}

const SPEC_FIELDS = ['kernelArguments', 'extensions', 'kernelType', 'osImageURL', 'fips'] as const;
type SpecField = (typeof SPEC_FIELDS)[number];

export function isSpecField(cause: string): cause is SpecField {
  return (SPEC_FIELDS as readonly string[]).includes(cause);
}

export function valueOfField({ spec }: MachineConfig, field: SpecField): string | string[] | boolean {
  return field === 'kernelType' ? spec.kernelType || 'default' : spec[field];
}

/**
 * The old and the new value of a change, for the few causes that hold no secret. It is the one place that lets a value
 * out of a rendered config. Of kubelet.conf it gives only the settings that differ, with null for one that is unset.
 */
export function valuesOf(cause: string, from: MachineConfig, to: MachineConfig): Values | undefined {
  if (cause === 'kernelArguments') return shownArguments(from.spec.kernelArguments, to.spec.kernelArguments);
  if (isSpecField(cause)) return { before: valueOfField(from, cause), after: valueOfField(to, cause) };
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

/** This URL and its headers may hold credentials. */
export function shown(name: string, value: unknown): unknown {
  return name.startsWith('staticPodURL') ? '(not shown)' : value;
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
