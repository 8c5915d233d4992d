import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { listOf, section, stringMap, text } from '../../openshift/meta.ts';

export const tunedSpec = section({
  profile: listOf(z.object({ name: text, data: text })),
  recommend: listOf(z.looseObject({ machineConfigLabels: stringMap, priority: z.number().nullish() })),
});
export type Tuned = z.output<typeof tunedSpec>;

type Section = { name: string; options: [key: string, value: string][] };

/**
 * The parts of a TuneD profile that can change kernel arguments: `include`, the variables, and each bootloader section,
 * by name or by type.
 */
export function bootSections(data: string): Section[] {
  const sections: Section[] = [];
  for (const raw of data.split('\n')) {
    const line = raw.trim().replace(/\s+/g, ' ');
    if (/^([#;]|$)/.test(line)) continue;
    const [, name] = /^\[(.*?)\]/.exec(line) ?? [];
    const [, key = '', value = line] = /^(.*?) ?= ?(.*)$/.exec(line) ?? [];
    if (name === undefined) sections.at(-1)?.options.push([key, value]);
    else sections.push({ name, options: [] });
  }
  const isForBoot = ({ name, options }: Section): boolean =>
    ['variables', 'bootloader'].includes(name) ||
    options.some(([key, value]) => key === 'type' && value.includes('bootloader'));
  return sections
    .map((each) =>
      isForBoot(each)
        ? each
        : { ...each, options: each.options.filter(([key]) => each.name === 'main' && ['include', ''].includes(key)) },
    )
    .filter(({ options }) => options.length > 0);
}

function bootPartsOf({ profile, recommend }: Tuned): unknown {
  // The name of a `cmdline` option only tells it from the others.
  const unnamed = ({ name, options }: Section): unknown => [
    name,
    options.map(([key, value]) => [key.replace(/^cmdline.*/, 'cmdline'), value]),
  ];
  return [recommend, profile.map(({ name, data }) => [name, bootSections(data).map(unnamed)])];
}

function argumentsOf(tuned: Tuned | undefined): string {
  const options = (tuned?.profile ?? [])
    .flatMap(({ data }) => bootSections(data))
    .flatMap((each) => (each.name === 'variables' ? [] : each.options));
  return options.flatMap(([key, value]) => (key.startsWith('cmdline') ? value.replace(/^\+ ?/, '') : [])).join(' ');
}

/** Only an entry of `recommend` with these makes a MachineConfig. */
export function configLabelsOf(tuned: Tuned | undefined): Record<string, string>[] {
  return (tuned?.recommend ?? [])
    .map(({ machineConfigLabels }) => machineConfigLabels)
    .filter((labels) => Object.keys(labels).length > 0);
}

/** A node gets the matching entry with the lowest priority. So when an entry changes or goes, one behind it may win. */
export function mayUncover(before: Tuned | undefined, after: Tuned | undefined, other: Tuned): boolean {
  const kept = after?.recommend ?? [];
  return (before?.recommend ?? [])
    .filter((entry) => !kept.some((each) => isDeepStrictEqual(each, entry)))
    .some((entry) => other.recommend.some(({ priority }) => (priority ?? Infinity) >= (entry.priority ?? 0)));
}

/** What the change of a Tuned that makes a MachineConfig does to the kernel arguments. */
export function effectOnArguments(before: Tuned | undefined, after: Tuned | undefined): 'none' | 'likely' | 'unknown' {
  if (before && after && isDeepStrictEqual(bootPartsOf(before), bootPartsOf(after))) return 'none';
  const [was, is] = [before, after].map((tuned) => (configLabelsOf(tuned).length > 0 ? argumentsOf(tuned) : ''));
  return was === is ? 'unknown' : 'likely';
}
