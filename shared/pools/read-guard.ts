import type { Reader } from '../cluster/reader.ts';
import { orUnknown, PoolwardenError } from '../errors.ts';
import { AdmissionBindings, AdmissionPolicies } from '../openshift/admission.ts';

/** The name of the admission policy that refuses the start of a node outside its window, and of its binding. */
export const GUARD = 'poolwarden-window-guard';

/** Whether the guard is installed and refuses. It throws if that cannot be read. */
export async function readGuard(reader: Reader): Promise<boolean> {
  const [policy, binding] = await Promise.all([
    reader.get(AdmissionPolicies, GUARD),
    reader.get(AdmissionBindings, GUARD),
  ]);
  return !!policy && binding?.spec.policyName === GUARD && binding.spec.validationActions.includes('Deny');
}

/** For a command, which shows what it can. Undefined if the files lack the guard, or the caller may not read it. */
export async function readGuardIfPossible(reader: Reader): Promise<boolean | undefined> {
  const found = await orUnknown(() => readGuard(reader));
  return found instanceof PoolwardenError ? undefined : found;
}
