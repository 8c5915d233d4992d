import { generatorOf, type MachineConfig, MachineConfigs } from '../../openshift/machine-configs.ts';
import { type KubeObject, parseObject } from '../../openshift/meta.ts';
import { PROPOSED } from '../forecast.ts';
import { inMergeOrder } from '../merge-order.ts';
import { mergeIgnition } from './merge-ignition.ts';
import type { RenderProblem } from './problem.ts';
import { readIgnition } from './read-ignition.ts';
import { problemsAgainstTarget } from './refusals.ts';
import { type ReleaseRules, rulesOf } from './release-rules.ts';
import { problemsOfResult, type RenderedSpec } from './result-faults.ts';
import type { SourceConfig } from './source-config.ts';
import { problemsOfSource } from './source-faults.ts';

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
