import { areFilesStripped, type MachineConfig } from '../openshift/machine-configs.ts';
import { isTrue, nameOf } from '../openshift/meta.ts';
import { osStreamOf, type Pool } from '../openshift/pools.ts';
import { differences, gapIn } from '../rollouts/differences.ts';
import { filesOf, unitsOf } from '../rollouts/render/ignition-schema.ts';
import {
  calibrate,
  isSameSpec,
  type Operator,
  problemsOfPool,
  problemsOfRuntime,
  proposedConfig,
  type Rendering,
  refusalsOf,
  render,
  selectedBy,
} from '../rollouts/render/render.ts';
import {
  describeProblem,
  type RenderProblem,
  type SourceConfig,
  sourceConfig,
} from '../rollouts/render/source-config.ts';
import type { Draft } from './draft.ts';

/** A pool's config after the proposal. */
export interface RenderedPool {
  target: MachineConfig;
  /** Undefined if the pool keeps its target. With `doubts`, it holds only the differences that are certain. */
  result: MachineConfig | undefined;
  /** Undefined if the proposal leaves the pool's sources alone. */
  rendering: Rendering | undefined;
  /** In merge order. */
  presentSources: SourceConfig[];
  failures: RenderProblem[];
  /** Messages that say why Poolwarden's rendering may differ from the operator's. */
  doubts: string[];
}

/**
 * `model` is the pool as it is today. For a new pool it is an existing pool, whose target shows how the operator
 * renders.
 */
export function renderPool(pool: Pool, model: Pool, draft: Draft, editedConfigs: Set<string>): RenderedPool {
  const targetName = model.spec.configuration.name;
  const found = draft.presentConfigs.get(targetName);
  const present = [...draft.presentConfigs.values()];
  const calibration = calibrate(model, found ?? blankTarget(targetName), present);
  const { operator } = calibration;
  const mismatch = found ? calibration.mismatch : whyNoTarget(model);
  const unchanged = { target: operator.target, result: undefined, presentSources: calibration.present.sources };

  const before = selectedBy(model, present);
  const after = selectedBy(pool, [...draft.configs.values()]);
  const listedNames = model.spec.configuration.source.map(({ name }) => name);
  const isTouched =
    nameOf(pool) !== nameOf(model) ||
    before.length !== after.length ||
    after.some((config) => !before.includes(config)) ||
    listedNames.some((name) => editedConfigs.has(name));
  if (!isTouched) return { ...unchanged, rendering: undefined, failures: [], doubts: mismatch ? [mismatch] : [] };

  const rendering = render(after, operator);
  // A source that the operator has rendered is valid, however it looks in a dump.
  const isRefused = ({ config, isUncertain }: RenderProblem): boolean =>
    !isUncertain && (!!config?.origin || !mismatch || isTrue(model.status.conditions, 'RenderDegraded'));
  const problems = [
    ...rendering.sourceProblems,
    ...(mismatch ? [] : rendering.resultProblems),
    ...problemsOfPool(pool, after, !mismatch),
    ...problemsOfRuntime(osStreamOf(pool, draft.pools.get('worker')), rendering, operator),
  ];
  const failures = problems.filter(isRefused);
  if (failures.length > 0) return { ...unchanged, rendering, failures, doubts: mismatch ? [mismatch] : [] };

  // If the proposal renders to the present target, the answer is exact even where the present sources do not. This
  // happens when a proposal takes back an edit that the operator could not render.
  const isTarget = !!found && problems.length === 0 && isSameSpec(rendering.spec, found.spec);
  if (isTarget && !gapIn(operator.target)) return { ...unchanged, rendering, failures, doubts: [] };
  const doubts = [
    ...(mismatch ? [mismatch] : []),
    ...problems.filter(({ isUncertain, config }) => isUncertain && (config?.origin || !mismatch)).map(describeProblem),
  ];
  if (doubts.length > 0) {
    const result = found && certainPartOf(rendering, calibration.present, operator);
    return { ...unchanged, result, rendering, failures, doubts };
  }
  const result = proposedConfig(rendering.spec, operator);
  const refusals =
    nameOf(pool) === nameOf(model) ? refusalsOf(result, rendering, operator, draft.policies?.passedOver) : [];
  const images = rendering.unknownImages.map(describeDefaultImage);
  return {
    ...unchanged,
    result: refusals.length > 0 ? undefined : result,
    rendering,
    failures: refusals,
    doubts: images,
  };
}

function blankTarget(name: string): SourceConfig {
  return sourceConfig.parse({
    metadata: { name: name || '(none)' },
    spec: { config: { ignition: { version: '3.5.0' } } },
  });
}

function whyNoTarget({ metadata, spec, mayBeStripped }: Pool): string {
  const { name } = spec.configuration;
  if (!name)
    return `Pool ${metadata.name} has no rendered MachineConfig yet, so Poolwarden has nothing to compare the proposal with.`;
  return mayBeStripped
    ? `The dump lacks MachineConfig ${name}, ` +
        `which is the config that the nodes of pool ${metadata.name} should run. ` +
        'Poolwarden needs it to compare the proposal with. Add the output of: oc get machineconfigs -o yaml'
    : `MachineConfig ${name} does not exist, or you may not read it. It is the config that the nodes of pool ` +
        `${metadata.name} should run, and Poolwarden needs it to compare the proposal with.`;
}

/**
 * Used for a pool whose target Poolwarden could not reproduce (see `calibrate`). It returns the target with only those
 * changes that are certain, whatever the missing or misread sources contain. Sources only add to each other, so a file,
 * unit or argument that the target lacks is certainly new. It returns undefined if no change is certain.
 */
function certainPartOf(
  { spec: after }: Rendering,
  { spec: before }: Rendering,
  operator: Operator,
): MachineConfig | undefined {
  const { target } = operator;
  const { config } = target.spec;
  if (!config.ignition.version) return undefined;
  const newIn = <T>(now: T[], earlier: T[], inTarget: T[]): T[] =>
    now.filter((item) => !earlier.includes(item) && !inTarget.includes(item));
  const list = (field: 'kernelArguments' | 'extensions'): string[] => [
    ...target.spec[field].filter((item) => after[field].includes(item) || !before[field].includes(item)),
    ...newIn(after[field], before[field], target.spec[field]),
  ];
  const pathsOf = (files: { path: string }[]): string[] => files.map(({ path }) => path);
  const namesOf = (units: { name: string }[]): string[] => units.map(({ name }) => name);
  const paths = newIn(pathsOf(filesOf(after.config)), pathsOf(filesOf(before.config)), pathsOf(config.storage.files));
  const names = newIn(namesOf(unitsOf(after.config)), namesOf(unitsOf(before.config)), namesOf(config.systemd.units));
  const isWhole = !areFilesStripped(target);
  const files = filesOf(after.config).filter(({ path, contents }) => isWhole && contents && paths.includes(path));
  const units = unitsOf(after.config).filter(({ name }) => isWhole && names.includes(name));
  const isKernelNew = after.kernelType !== before.kernelType && ['', 'default'].includes(target.spec.kernelType);

  const result = proposedConfig(
    {
      ...target.spec,
      kernelArguments: list('kernelArguments'),
      extensions: list('extensions'),
      kernelType: isKernelNew ? after.kernelType : target.spec.kernelType,
      config: {
        ...config,
        storage: { ...config.storage, files: [...config.storage.files, ...files] },
        systemd: { units: [...config.systemd.units, ...units] },
      },
    },
    operator,
  );
  const found = differences(target, result);
  return found.fields.length + found.files.length + found.units.length > 0 ? result : undefined;
}

function describeDefaultImage(field: string): string {
  return (
    `The proposal removes the override of ${field}, so the pool returns to the default image of its release. ` +
    'Poolwarden does not know which image that is.'
  );
}
