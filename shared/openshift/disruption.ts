import * as z from 'zod';
import { count, type Kind, listOf, metadata, section, text } from './meta.ts';

const service = section({ serviceName: text });
const actions = listOf(z.object({ type: text, reload: service, restart: service }));
export type DisruptionAction = z.output<typeof actions>[number];

export const disruptionPolicies = z.object({
  files: listOf(z.object({ path: text, actions })),
  units: listOf(z.object({ name: text, actions })),
  sshkey: section({ actions }),
});
export type DisruptionPolicies = z.output<typeof disruptionPolicies> & { passedOver?: string[] };

/** The sections of the storage that the administrator allows to change, such as `storage.disks`. Nodes pass over them. */
export const storageOverrides = section({ storage: listOf(z.string()) }).transform(({ storage }) =>
  storage.map((name) => `storage.${name.toLowerCase()}`),
);

const machineConfiguration = z.object({
  metadata,
  spec: section({ irreconcilableValidationOverrides: storageOverrides }),
  status: section({
    observedGeneration: count,
    nodeDisruptionPolicyStatus: section({ clusterPolicies: disruptionPolicies.nullish() }),
  }),
});
type MachineConfiguration = z.output<typeof machineConfiguration>;

export const MachineConfigurations: Kind<MachineConfiguration> = {
  apiVersion: 'operator.openshift.io/v1',
  kind: 'MachineConfiguration',
  plural: 'machineconfigurations',
  schema: machineConfiguration,
};

/**
 * The node disruption policies: the defaults merged with the administrator's. Undefined if they are absent or stale.
 */
export function policiesOf(configuration: MachineConfiguration | undefined): DisruptionPolicies | undefined {
  const found = configuration?.status.nodeDisruptionPolicyStatus.clusterPolicies;
  const isCurrent = configuration?.status.observedGeneration === configuration?.metadata.generation;
  // A release without the feature writes the section, but empty.
  return found && isCurrent && found.files.length + found.units.length + found.sshkey.actions.length > 0
    ? { ...found, passedOver: configuration?.spec.irreconcilableValidationOverrides }
    : undefined;
}
