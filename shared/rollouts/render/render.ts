import { isDeepStrictEqual } from 'node:util';
import { compact, decodeText, distinct } from '../../data.ts';
import { decodeContents, generatorOf, type MachineConfig, MachineConfigs } from '../../openshift/machine-configs.ts';
import { type KubeObject, nameOf, parseObject } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { inRelease } from '../../openshift/release-table.ts';
import { mcoMatches } from '../../openshift/selectors.ts';
import { clip, listed, shellWord } from '../../text.ts';
import { inMergeOrder } from '../changes/changes.ts';
import { differences, gapIn } from '../differences.ts';
import { PROPOSED } from '../forecast.ts';
import { type FileEntry, filesOf } from './ignition-schema.ts';
import { mergeIgnition } from './merge-ignition.ts';
import { readIgnition } from './read-ignition.ts';
import {
  lastToWrite,
  problemsAgainstTarget,
  problemsOfResult,
  problemsOfSource,
  type RenderedSpec,
} from './refusals.ts';
import { type ReleaseRules, rulesOf } from './release-rules.ts';
import { type ConfigSpec, describeProblem, type RenderProblem, type SourceConfig } from './source-config.ts';

export const IMAGE_FIELDS = ['osImageURL', 'baseOSExtensionsContainerImage'] as const;
type ImageField = (typeof IMAGE_FIELDS)[number];

/** What a pool's target shows about the operator that rendered it. `render` imitates that operator. */
export interface Operator {
  target: MachineConfig;
  rules: ReleaseRules;
  /**
   * The release's own images. One is missing here if a MachineConfig overrides it, as the target then does not show it.
   */
  defaultImages: Partial<Record<ImageField, string>>;
}

export interface Rendering {
  /** In merge order. */
  sources: SourceConfig[];
  /** It lacks the Ignition part of any source that could not be read. */
  spec: RenderedSpec;
  sourceProblems: RenderProblem[];
  /** Looked for only if every source is valid. */
  resultProblems: RenderProblem[];
  /** The images that go back to a default which is not known. */
  unknownImages: ImageField[];
}

const DEFAULT_IMAGE = "(the release's own image)";

/** `target` is a pool's rendered config, and `sources` are the MachineConfigs that it was rendered from. */
export function operatorOf(target: SourceConfig, sources: SourceConfig[]): Operator {
  const config = asMachineConfig(target, target.spec);
  const overrides = sources.filter((source) => !generatorOf(source));
  const visible = IMAGE_FIELDS.filter((field) => overrides.every(({ spec }) => !spec[field]));
  return {
    target: config,
    rules: rulesOf(config),
    defaultImages: Object.fromEntries(visible.map((field) => [field, target.spec[field]])),
  };
}

/**
 * Merges MachineConfigs as the Machine Config Operator would. Trust the result only after `calibrate`.
 *
 * @example
 * const { spec, sourceProblems } = render([...present, proposed], operatorOf(target, present));
 */
export function render(unordered: SourceConfig[], { target, rules, defaultImages }: Operator): Rendering {
  const sources = inMergeOrder(unordered, target);
  const specs = sources.map(({ spec }) => spec);
  const imageOf = (field: ImageField): string | undefined =>
    sources.findLast((source) => source.spec[field] && (rules.generatedConfigsSetImages || !generatorOf(source)))?.spec[
      field
    ] ?? defaultImages[field];
  const spec = {
    config: mergeIgnition(
      sources.flatMap((source) => readIgnition(source).config ?? []),
      rules,
    ),
    kernelArguments: specs.flatMap(({ kernelArguments }) => kernelArguments),
    extensions: specs.flatMap(({ extensions }) => extensions),
    kernelType: specs.findLast(({ kernelType }) => kernelType && kernelType !== 'default')?.kernelType ?? 'default',
    fips: specs.some(({ fips }) => fips),
    osImageURL: imageOf('osImageURL') ?? DEFAULT_IMAGE,
    baseOSExtensionsContainerImage: imageOf('baseOSExtensionsContainerImage') ?? DEFAULT_IMAGE,
  };
  const sourceProblems = sources.flatMap((source) => problemsOfSource(source, rules));
  return {
    sources,
    spec,
    sourceProblems,
    resultProblems: sourceProblems.length > 0 ? [] : problemsOfResult(spec, sources, rules),
    unknownImages: IMAGE_FIELDS.filter((field) => imageOf(field) === undefined),
  };
}

/** A spec as a rendered config of the target's release, which a forecast can compare with the target. */
export function proposedConfig(spec: object, { target }: Operator): MachineConfig {
  return asMachineConfig({ ...target, metadata: { ...target.metadata, name: PROPOSED } }, spec);
}

/**
 * The changes that the operator refuses because an installed node cannot apply them. Empty on an older release, which
 * renders such a change and leaves the refusal to the node.
 */
export function refusalsOf(
  result: MachineConfig,
  { sources }: Rendering,
  { target, rules }: Operator,
  passedOver: string[] = [],
): RenderProblem[] {
  const problems = rules.checksWhatItRenders ? problemsAgainstTarget(target, result, sources) : [];
  return problems.filter(({ field }) => !passedOver.includes(field));
}

function asMachineConfig({ metadata, mayBeStripped }: KubeObject, spec: object): MachineConfig {
  return { ...parseObject(MachineConfigs, { metadata, spec }, 'the input'), mayBeStripped };
}

interface Calibration {
  operator: Operator;
  /** Poolwarden's rendering of the pool's present sources. */
  present: Rendering;
  /** A message that says why `present` differs from the pool's target. Undefined if they are the same. */
  mismatch: string | undefined;
}

export function selectedBy(pool: Pool, configs: SourceConfig[]): SourceConfig[] {
  return configs.filter(({ metadata }) => mcoMatches(pool.spec.machineConfigSelector, metadata.labels));
}

/**
 * Tests the renderer on one pool: it renders the pool's present sources, and compares the result with the target that
 * the real operator rendered. A rendering of a proposal can be trusted only if these two are the same.
 */
export function calibrate(pool: Pool, target: SourceConfig, configs: SourceConfig[]): Calibration {
  // The pool may select more than it lists: a config that is new, or one that the operator has refused.
  const names = new Set(pool.spec.configuration.source.map(({ name }) => name));
  const sources = names.size > 0 ? configs.filter((config) => names.has(nameOf(config))) : selectedBy(pool, configs);
  const operator = operatorOf(target, sources);
  const present = render(sources, operator);
  const missing = [...names].filter((name) => !sources.some((source) => nameOf(source) === name));
  return { operator, present, mismatch: whyMissing(missing, target) ?? whyDifferent(present, target, operator) };
}

/**
 * Compares every key of two specs without decoding them, so that a key which Poolwarden does not know is a difference.
 */
export function isSameSpec(one: ConfigSpec, other: ConfigSpec): boolean {
  const normal = (spec: ConfigSpec): unknown => compact({ ...spec, kernelType: spec.kernelType || 'default' });
  return isDeepStrictEqual(normal(one), normal(other));
}

function whyMissing(names: string[], target: SourceConfig): string | undefined {
  if (names.length === 0) return undefined;
  const what = `these MachineConfigs, from which MachineConfig ${nameOf(target)} was rendered: ${listed(names, 5)}.`;
  return target.mayBeStripped
    ? `The dump lacks ${what} Add the output of: oc get machineconfigs -o yaml`
    : `The cluster no longer has ${what} Try again after the Machine Config Operator has rendered a new config for the pool.`;
}

function whyDifferent(present: Rendering, target: SourceConfig, operator: Operator): string | undefined {
  const gap = gapIn(operator.target);
  if (gap) return gap.message;
  const [problem] = present.sourceProblems;
  if (problem)
    return `Poolwarden cannot render a MachineConfig that the pool already uses. ${describeProblem(problem)}`;
  if (isSameSpec(present.spec, target.spec)) return undefined;

  const found = differences(operator.target, proposedConfig(present.spec, operator));
  const parts = distinct([...found.fields, ...found.files, ...found.units, ...(found.passwd ? ['passwd'] : [])]);
  const where =
    parts.length > 0
      ? `They differ in ${listed(parts, 5)}.`
      : 'They differ in the order of their entries, or in a rarely used field.';
  return describeInexact(target, where);
}

/** What the operator refuses because of the pool's own spec. */
export function problemsOfPool(pool: Pool, sources: SourceConfig[], areAllSeen: boolean): RenderProblem[] {
  if (sources.length === 0 && areAllSeen) {
    const cure =
      "A proposed spec replaces the pool's whole spec, so it must include a selector that matches the pool's MachineConfigs.";
    return [{ field: `spec.machineConfigSelector of pool ${nameOf(pool)}`, problem: 'selects no MachineConfig', cure }];
  }
  return sources
    .filter((config) => pool.spec.osImageStream?.name && config.spec.osImageURL && !generatorOf(config))
    .map((config) => ({
      config,
      field: 'spec.osImageURL',
      problem: `cannot be used together with spec.osImageStream of pool ${nameOf(pool)}`,
      cure: 'Remove one of them.',
    }));
}

const DEFAULT_RUNTIME = /^[ \t]*(?:crio\.runtime\.)?default_runtime[ \t]*=[ \t]*["'](\w+)/m;

/** RHEL 10 has no runc. Of CRI-O's drop-ins, the last by name decides. */
export function problemsOfRuntime(stream: string, { spec, sources }: Rendering, { target }: Operator): RenderProblem[] {
  if (!/-10\b/.test(stream) || inRelease(target, 'refusesRuncOnRhel10') === false) return [];
  const choices = filesOf(spec.config)
    .filter(({ path }) => path.startsWith('/etc/crio/crio.conf.d/'))
    .sort((a, b) => (a.path < b.path ? -1 : 1))
    .map((file) => ({ path: file.path, runtime: runtimeIn(file) }));
  const last = choices.findLast(({ runtime }) => runtime);
  if (last?.runtime !== 'runc') return [];
  return [
    {
      config: lastToWrite(last.path, sources),
      field: `the file ${last.path}`,
      problem: `makes runc the default runtime, which the OS stream ${clip(stream, 60)} does not have`,
      cure: 'Use crun.',
    },
  ];
}

function runtimeIn({ path, contents }: FileEntry): string | undefined {
  try {
    return DEFAULT_RUNTIME.exec(
      decodeText(decodeContents(contents?.source ?? '', contents?.compression ?? '', path)),
    )?.[1];
  } catch {
    // A file that cannot be decoded is a fault of its own.
    return undefined;
  }
}

function describeInexact(target: SourceConfig, where: string): string {
  return (
    'This answer is not exact. ' +
    "Poolwarden merged the pool's present MachineConfigs, and the result is not the same as MachineConfig " +
    `${shellWord(nameOf(target))}, which the Machine Config Operator rendered. ${where} A MachineConfig may have ` +
    'changed since then, or this OpenShift release merges in a way that Poolwarden does not know.'
  );
}
