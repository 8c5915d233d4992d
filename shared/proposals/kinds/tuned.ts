import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { listOf, nameOf, section, stringMap, text } from '../../openshift/meta.ts';
import { mcoMatches } from '../../openshift/selectors.ts';
import { type Consequence, describeEdit, estimated, liveChange, unknownBecause } from '../consequences.ts';
import { type Draft, everyPool } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { changedSpecFields, type Manifest, parseAs } from '../manifest.ts';

/** A Tuned reboots nodes only through the kernel arguments in the MachineConfig `50-nto-<pool>`. */
export function judgeTuned(edit: Edit, draft: Draft): Consequence[] {
  if (edit.before && edit.after && changedSpecFields(edit.before, edit.after).length === 0) return [];
  if (!edit.before && !edit.after)
    return [unknownBecause(edit, everyPool(draft), 'Poolwarden has not seen what it holds')];
  const [before, after] = [edit.before, edit.after].map((object) => object && tunedOf(object));
  const all = [...draft.believed, ...draft.remaining].filter(({ kind }) => kind === edit.kind);
  const others = all.filter((object) => nameOf(object) !== edit.name).map(tunedOf);
  const uncovered = others.filter((other) => mayUncover(before, after, other));
  const labels = [before, after, ...usersOf([before, after], others), ...uncovered].flatMap(configLabelsOf);
  const pools = [...draft.pools.values()];
  const labelled = pools
    .filter(({ spec }) => labels.some((each) => mcoMatches(spec.machineConfigSelector, each)))
    .map(nameOf);
  const effect = effectOnArguments(before, after);
  const live = [liveChange(edit, [], 'the settings of TuneD')];
  if (effect === 'none') return live;
  if (labelled.length > 0) {
    return effect === 'likely'
      ? [estimated(edit, labelled, { cost: 'reboot', cause: 'kernelArguments' }, describeNewCmdline(edit))]
      : [unknownBecause(edit, labelled, ONLY_TUNED_KNOWS)];
  }
  // Every cluster has the Tuned `default`. Without it, the Tuned that makes a pool's MachineConfig was not seen either.
  const areAllSeen = draft.believed.some((object) => object.kind === edit.kind && nameOf(object) === 'default');
  const tuned = pools
    .filter(({ spec }) => spec.configuration.source.some(({ name }) => name.startsWith('50-nto-')))
    .map(nameOf);
  if (areAllSeen || tuned.length === 0) return live;
  return [
    unknownBecause(
      edit,
      tuned,
      "the pool has kernel arguments from a Tuned, and Poolwarden could not read the cluster's Tuned objects",
    ),
  ];
}

/** The Tuned objects that name one of these profiles, also through others. */
function usersOf(sides: (Tuned | undefined)[], others: Tuned[]): Tuned[] {
  const reached = new Set(sides.filter((tuned) => tuned !== undefined));
  const words = (tuned: Tuned): string[] =>
    JSON.stringify(tuned)
      .replace(/\\[nrt]/g, ' ')
      .split(/[^\w.-]+-?/);
  const optionsOf = ({ profile }: Tuned): [string, string][] =>
    profile.flatMap(({ data }) => bootSections(data)).flatMap(({ options }) => options);
  // An include that a node works out may name any profile.
  if ([...reached].flatMap(optionsOf).some(([key]) => key.startsWith('cmdline')))
    for (const other of others)
      if (optionsOf(other).some(([key, value]) => key === 'include' && value.includes('${'))) reached.add(other);
  // A loop over a Set also visits what is added on the way.
  for (const { profile } of reached)
    for (const other of others) if (profile.some(({ name }) => words(other).includes(name))) reached.add(other);
  return [...reached];
}

const tunedSpec = section({
  profile: listOf(z.object({ name: text, data: text })),
  recommend: listOf(z.looseObject({ machineConfigLabels: stringMap, priority: z.number().nullish() })),
});
type Tuned = z.output<typeof tunedSpec>;

const tunedOf = (object: Manifest): Tuned => parseAs(z.object({ spec: tunedSpec }), object).spec;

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
function configLabelsOf(tuned: Tuned | undefined): Record<string, string>[] {
  return (tuned?.recommend ?? [])
    .map(({ machineConfigLabels }) => machineConfigLabels)
    .filter((labels) => Object.keys(labels).length > 0);
}

/** A node gets the matching entry with the lowest priority. So when an entry changes or goes, one behind it may win. */
function mayUncover(before: Tuned | undefined, after: Tuned | undefined, other: Tuned): boolean {
  const kept = after?.recommend ?? [];
  return (before?.recommend ?? [])
    .filter((entry) => !kept.some((each) => isDeepStrictEqual(each, entry)))
    .some((entry) => other.recommend.some(({ priority }) => (priority ?? Infinity) >= (entry.priority ?? 0)));
}

/** What the change of a Tuned that makes a MachineConfig does to the kernel arguments. */
function effectOnArguments(before: Tuned | undefined, after: Tuned | undefined): 'none' | 'likely' | 'unknown' {
  if (before && after && isDeepStrictEqual(bootPartsOf(before), bootPartsOf(after))) return 'none';
  const [was, is] = [before, after].map((tuned) => (configLabelsOf(tuned).length > 0 ? argumentsOf(tuned) : ''));
  return was === is ? 'unknown' : 'likely';
}

function describeNewCmdline(edit: Edit): string {
  return (
    `${describeEdit(edit)} changes a cmdline under machineConfigLabels. That very likely changes kernel arguments, ` +
    'which reboots the nodes.'
  );
}

const ONLY_TUNED_KNOWS =
  'it changes an include, a variable, a bootloader section or a recommendation. ' +
  'Only TuneD on a node can tell whether kernel arguments change';
