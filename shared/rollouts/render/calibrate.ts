import { isDeepStrictEqual } from 'node:util';
import { distinct } from '../../data.ts';
import { compact } from '../../json-tree.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { mcoMatches } from '../../openshift/selectors.ts';
import { listed, shellWord } from '../../text.ts';
import { differences, gapIn } from '../differences.ts';
import { describeProblem } from './problem.ts';
import { type Operator, operatorOf, proposedConfig, type Rendering, render } from './render.ts';
import type { ConfigSpec, SourceConfig } from './source-config.ts';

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
  return `This answer is not exact. Poolwarden merged the pool's present MachineConfigs, and the result is not the same as MachineConfig ${shellWord(nameOf(target))}, which the Machine Config Operator rendered. ${where} A MachineConfig may have changed since then, or this OpenShift release merges in a way that Poolwarden does not know.`;
}
