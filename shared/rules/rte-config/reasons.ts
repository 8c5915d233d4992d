import { IGNORE } from '../../annotations.ts';
import { type Reasons, verdictsFor } from '../../engine/verdict.ts';
import { HOLD_POLICY } from '../../openshift/admission.ts';
import { describeKubeletConfig, type KubeletConfig, whereToEdit } from '../../openshift/kubelet-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { listed, shellWord } from '../../text.ts';
import { describeTopology, type Topology } from './config-file.ts';

export const reasons = {
  ConfigMissing: 'changed',
  ConfigDrifted: 'changed',
  DeadOwnerRemoved: 'changed',
  KubeletConfigRejected: 'blocked',
  KubeletConfigsDisagree: 'blocked',
  HeldAndIgnored: 'blocked',
  NodesDiffer: 'blocked',
  DeletionStuck: 'blocked',
  RenderedConfigOverdue: 'blocked',
  OwnerGone: 'waiting',
  RenderedConfigMissing: 'waiting',
  RenderPending: 'waiting',
  RepairUndone: 'waiting',
  MixedNodes: 'reported',
  NotManaged: 'reported',
  NodesNotChecked: 'reported',
  InSync: 'unchanged',
  NothingToExport: 'unchanged',
} as const satisfies Reasons;

export const verdict = verdictsFor(reasons);

const FIND_WRITER = 'Find out what else writes to the ConfigMap. Its metadata.managedFields name the last writer.';

/** The longer messages of this rule. */
export const words = {
  settingsFrom: (pool: Pool, winner: KubeletConfig, topology: Topology): string =>
    `The nodes of pool ${nameOf(pool)} get their settings from ${describeKubeletConfig(winner)} ` +
    `(${describeTopology(topology)}).`,
  rejected: (rejected: KubeletConfig, cause: string): string =>
    `The Machine Config Operator rejected ${describeKubeletConfig(rejected)} (${cause}), ` +
    'but the NUMA operator still gives its settings to the topology exporter.',
  overridden: (overridden: KubeletConfig[]): string =>
    'But the NUMA operator gives the topology exporter different settings, ' +
    `from ${listed(overridden.map(describeKubeletConfig))}.`,
  keepOnlyOne: (owned: KubeletConfig): string =>
    'Each KubeletConfig replaces the whole kubelet.conf, so keep only one. ' +
    `Put the other settings in ${whereToEdit(owned)}. Then delete the other KubeletConfigs.`,
  nodesNotChecked: (asked: string, pool: Pool, name: string): string =>
    `${asked}. Poolwarden cannot tell whether the nodes of pool ${nameOf(pool)} run the same settings, ` +
    `because it did not find the kubelet.conf of MachineConfig ${name}.`,
  nodesDiffer: (asked: string, pool: Pool, onNodes: Topology, name: string): string =>
    `${asked}, but the nodes of pool ${nameOf(pool)} run other settings (${describeTopology(onNodes)}), ` +
    `from MachineConfig ${name}.`,
  nodesStillDiffer: (problem: string, cure: string): string =>
    `${problem} This has lasted for more than 15 minutes, and the NUMA scheduler places pods with wrong information. ` +
    cure,
  mixedNodes: (poolName: string, each: string): string =>
    `The nodes of pool ${poolName} do not all have the same topology settings. They run ${each}. The topology ` +
    'exporter has one ConfigMap for the whole pool, so it is wrong for some nodes until the rollout ends.',
  renderOverdue: (poolName: string): string =>
    "This has lasted for more than 15 minutes, and nothing keeps the topology exporter's ConfigMap up to date. " +
    `Check the conditions of pool ${poolName}.`,
  notManaged: (subject: string, values: string, source: string): string =>
    `${subject} is out of date, and should have ${values}. ` +
    `${source} Neither the NUMA operator nor Poolwarden manages this ConfigMap, so nothing corrects it.`,
  takeover: (dead: string): string =>
    `The ConfigMap's owner, ${dead}, has been deleted. Poolwarden removes that owner and manages the ConfigMap from ` +
    'now on, so that the garbage collector does not delete it.',
  stoppedRepairing: (undone: string, cause: string, retry: string): string =>
    `${undone} twice, so Poolwarden has stopped repairing it. ${cause} When you have removed the cause, run: ${retry}`,
  releaseHasNoPolicies:
    'This release of OpenShift has no admission policies, so nothing can stop the NUMA operator from writing the new ' +
    'settings. Unpause the pool, or set the KubeletConfig back to the settings that the nodes run.',
  policyInstalled:
    `The admission policy ${HOLD_POLICY} is installed. ` +
    `${FIND_WRITER} If that is the NUMA operator, check that the policy names the ConfigMap's namespace.`,
  policyUnread:
    `Poolwarden could not read whether the admission policy ${HOLD_POLICY} is installed, so check that first. ` +
    FIND_WRITER,
  policyMissing: (onlyIf: string): string =>
    `The admission policy ${HOLD_POLICY} is missing or not in force, ` +
    `so nothing stops the NUMA operator from writing the new settings. Install that policy${onlyIf}.`,
  findWriter: FIND_WRITER,
  noHostedSource: (poolName: string): string =>
    `There is no MachineConfigPool ${poolName}, and no HyperShift NodePool of that name has a KubeletConfig. ` +
    'So there are no settings to give to the topology exporter.',
  hostedSourcesDisagree: (names: string, namespace: string, poolName: string): string =>
    `ConfigMaps ${names} in namespace ${namespace} hold KubeletConfigs with different topology settings for NodePool ` +
    `${poolName}. HyperShift allows only one KubeletConfig for a NodePool. Keep one, and remove the others.`,
  deletionOverdue: (finalizers: string[]): string =>
    'This has lasted for more than 15 minutes. Find out why these finalizers have not been removed from it: ' +
    finalizers.join(', '),
  changeWithheld: (changes: string[], pool: Pool): string =>
    `${listed(changes, 3)}. That change is withheld from the topology exporter until you unpause pool ` +
    `${nameOf(pool)}, because the nodes do not run it yet.`,
  orLetOperatorWrite: (poolName: string): string =>
    ' Or let the operator write the ConfigMap of this pool again: ' +
    `oc annotate machineconfigpool ${shellWord(poolName)} ${IGNORE}=true`,
};
