import { isDeepStrictEqual } from 'node:util';
import { distinct } from '../../data.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { mcoMatches } from '../../openshift/selectors.ts';
import { listed, shellWord } from '../../text.ts';
import { differences } from '../differences.ts';
import { describeProblem } from './problem.ts';
import { type Operator, operatorOf, proposedConfig, type Rendering, render } from './render.ts';
import type { ConfigSpec, SourceConfig } from './source-config.ts';
import { compact } from './tree.ts';

export interface Calibration {
  operator: Operator;
  /** Our rendering of the pool's present sources. */
  present: Rendering;
  /** Why that is not the pool's target, as whole sentences. Undefined if it is. */
  mismatch: string | undefined;
}

export function selectedBy(pool: Pool, configs: SourceConfig[]): SourceConfig[] {
  return configs.filter(({ metadata }) => mcoMatches(pool.spec.machineConfigSelector, metadata.labels));
}

/** Renders what a pool is made of today. Only if that gives its target can a rendering of something else be trusted. */
export function calibrate(pool: Pool, target: SourceConfig, configs: SourceConfig[]): Calibration {
  // The pool may select more than it lists: a config that is new, or one that the operator has refused.
  const names = new Set(pool.spec.configuration.source.map(({ name }) => name));
  const sources = names.size > 0 ? configs.filter((config) => names.has(nameOf(config))) : selectedBy(pool, configs);
  const operator = operatorOf(target, sources);
  const present = render(sources, operator);
  const missing = [...names].filter((name) => !sources.some((source) => nameOf(source) === name));
  return { operator, present, mismatch: whyMissing(missing, target) ?? whyDifferent(present, target, operator) };
}

/** Undecoded, and with every key of the target, so that a key which we do not know shows as a difference. */
export function isSameSpec(one: ConfigSpec, other: ConfigSpec): boolean {
  const normal = (spec: ConfigSpec): unknown => compact({ ...spec, kernelType: spec.kernelType || 'default' });
  return isDeepStrictEqual(normal(one), normal(other));
}

function whyMissing(names: string[], target: SourceConfig): string | undefined {
  if (names.length === 0) return undefined;
  const what = `these sources of ${nameOf(target)}: ${listed(names, 5)}.`;
  return target.mayBeStripped
    ? `The files lack ${what} Add the output of: oc get machineconfigs -o yaml`
    : `The cluster no longer has ${what} Try again once the operator has rendered the pool.`;
}

function whyDifferent(present: Rendering, target: SourceConfig, operator: Operator): string | undefined {
  const { gap } = differences(operator.target, operator.target);
  if (gap) return gap.message;
  const [problem] = present.sourceProblems;
  if (problem) return `A present source cannot be rendered. ${describeProblem(problem)}`;
  if (isSameSpec(present.spec, target.spec)) return undefined;

  const found = differences(operator.target, proposedConfig(present.spec, operator));
  const parts = distinct([...found.fields, ...found.files, ...found.units, ...(found.passwd ? ['passwd'] : [])]);
  const where = parts.length > 0 ? `They differ in ${listed(parts, 5)}.` : 'They differ in order or in a rare field.';
  return `The present sources do not render to ${shellWord(nameOf(target))}. ${where} A source may have changed since, or this release merges in a way that Poolwarden does not know.`;
}
