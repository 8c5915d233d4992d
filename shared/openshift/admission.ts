import * as z from 'zod';
import { type Kind, listOf, metadata, section, text } from './meta.ts';

const apiVersion = 'admissionregistration.k8s.io/v1';

export const AdmissionPolicies: Kind = {
  apiVersion,
  kind: 'ValidatingAdmissionPolicy',
  plural: 'validatingadmissionpolicies',
  schema: z.object({ metadata }),
  metadataOnly: true,
};

const binding = z.object({ metadata, spec: section({ policyName: text, validationActions: listOf(z.string()) }) });

export const AdmissionBindings: Kind<z.output<typeof binding>> = {
  apiVersion,
  kind: 'ValidatingAdmissionPolicyBinding',
  plural: 'validatingadmissionpolicybindings',
  schema: binding,
};

/** The policy that keeps the NUMA operator from changing a paused pool's topology settings. */
export const HOLD_POLICY = 'poolwarden-rte-hold';
