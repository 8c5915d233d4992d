import { distinct } from '../shared/data.ts';
import type { ReadGrant } from '../shared/engine/access.ts';
import { type KnativeFunction, ruleNamesOf } from '../shared/engine/function.ts';
import type { Rule } from '../shared/engine/rule.ts';
import { PoolwardenError } from '../shared/errors.ts';
import { AdmissionPolicies } from '../shared/openshift/admission.ts';
import { type Kind, kindId } from '../shared/openshift/meta.ts';
import { type Setting, skipRulesSetting } from '../shared/settings.ts';
import { kubeletConfig } from './kubelet-config.ts';
import { mcdPod } from './mcd-pod.ts';
import { nodeConfig } from './node-config.ts';
import { numaOperator } from './numa-operator.ts';
import { osBuild } from './os-build.ts';
import { poolPaused } from './pool-paused.ts';

export const functions: KnativeFunction[] = [mcdPod, poolPaused, kubeletConfig, numaOperator, nodeConfig, osBuild];
export const functionNames: string[] = functions.map((fn) => fn.name);
export const rules: Rule[] = distinct(functions.flatMap((fn) => fn.routes.map((route) => route.rule)));
export const SKIP_RULES: Setting<string[]> = skipRulesSetting(ruleNamesOf(functions));

/**
 * Every read that some rule needs, and the kinds of object that those reads cover. Both come from the rules' `access`.
 */
export const ruleReads: ReadGrant[] = rules.flatMap((rule) => rule.access.reads);
/** The admission policies are left out, because they belong to Poolwarden's own installation. */
export const ruleKinds: Kind[] = [
  ...new Map(ruleReads.map(({ resource }) => [kindId(resource), resource])).values(),
].filter(({ apiVersion }) => apiVersion !== AdmissionPolicies.apiVersion);

export function findFunction(name: string): KnativeFunction {
  const found = functions.find((fn) => fn.name === name);
  if (found) return found;
  const message = `Poolwarden has no function named ${JSON.stringify(name)}. The functions are ${functionNames.join(', ')}.`;
  throw new PoolwardenError('BadUsage', message);
}
