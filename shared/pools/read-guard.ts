import { AFTER, CANARY, FREEZE, WINDOW } from '../annotations.ts';
import type { Reader } from '../cluster/reader.ts';
import { ifKnown, orUnknown } from '../errors.ts';
import { AdmissionBindings, AdmissionPolicies } from '../openshift/admission.ts';
import type { KubeObject } from '../openshift/meta.ts';

/** The name of the admission policy that refuses the start of a node outside its window, and of its binding. */
export const GUARD = 'poolwarden-window-guard';

/** The guard's annotation that lists the annotations of a pool which it obeys. That of 0.3 has none. */
const OBEYS = 'poolwarden.dev/obeys';

/** An admission policy of Poolwarden's, if it is installed and refuses. It throws if that cannot be read. */
export async function readPolicyInForce(reader: Reader, name: string): Promise<KubeObject | undefined> {
  const [policy, binding] = await Promise.all([
    reader.get(AdmissionPolicies, name),
    reader.get(AdmissionBindings, name),
  ]);
  return binding?.spec.policyName === name && binding.spec.validationActions.includes('Deny') ? policy : undefined;
}

/** Whether the guard refuses nodes for this annotation of a pool. It throws if that cannot be read. */
export async function readGuard(reader: Reader, annotation = WINDOW): Promise<boolean> {
  const policy = await readPolicyInForce(reader, GUARD);
  return !!policy && (policy.metadata.annotations[OBEYS] ?? WINDOW).split(' ').includes(annotation);
}

/** For a command, which shows what it can. Undefined if the files lack the guard, or the caller may not read it. */
export async function readGuardIfPossible(reader: Reader, annotation = WINDOW): Promise<boolean | undefined> {
  const found = await orUnknown(() => readGuard(reader, annotation));
  return ifKnown(found);
}

/** The annotation by which this pool arms the guard. A guard that obeys it obeys the pool's others too. */
export function armingOf({ metadata }: KubeObject): string | undefined {
  return [CANARY, AFTER, WINDOW, FREEZE].find((name) => name in metadata.annotations);
}

/** For a command. Undefined if the pool does not arm the guard, or the guard cannot be read. */
export function readGuardOf(reader: Reader, pool: KubeObject): Promise<boolean | undefined> | undefined {
  const arming = armingOf(pool);
  return arming ? readGuardIfPossible(reader, arming) : undefined;
}
