import type { Reader } from '../cluster/reader.ts';
import { orUnknown, PoolwardenError } from '../errors.ts';
import { AdmissionBindings, AdmissionPolicies } from '../openshift/admission.ts';

/** The name of the admission policy that refuses the start of a node outside its window, and of its binding. */
export const GUARD = 'poolwarden-window-guard';

/** Whether the guard is installed and refuses. It throws if that cannot be read. */
export function readGuard(reader: Reader): Promise<boolean> {
  return isPolicyInForce(reader, GUARD);
}

/** Whether an admission policy exists, with a binding of the same name that refuses. */
export async function isPolicyInForce(reader: Reader, name: string): Promise<boolean> {
  const [policy, binding] = await Promise.all([
    reader.get(AdmissionPolicies, name),
    reader.get(AdmissionBindings, name),
  ]);
  return !!policy && binding?.spec.policyName === name && binding.spec.validationActions.includes('Deny');
}

/** For a command, which shows what it can. Undefined if the files lack the guard, or the caller may not read it. */
export async function readGuardIfPossible(reader: Reader): Promise<boolean | undefined> {
  const found = await orUnknown(() => readGuard(reader));
  return found instanceof PoolwardenError ? undefined : found;
}
