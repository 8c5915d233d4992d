import { commonVerdictOf, type Verdict, withDeadline } from '../../engine/verdict.ts';
import { Unknown } from '../../errors.ts';
import {
  acceptanceOf,
  acceptedAt,
  describeKubeletConfig,
  type KubeletConfig,
  rejectionOf,
  selectsPool,
  whereToEdit,
  winnerOn,
} from '../../openshift/kubelet-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { isUpdated } from '../../openshift/pools.ts';
import { listed, quoted } from '../../text.ts';
import { describeTopology, meansTheSame, topologyOf } from './config-file.ts';
import type { PoolInputs } from './observe.ts';
import { verdict } from './reasons.ts';
import type { Wanted } from './wanted.ts';

/**
 * The settings for a pool whose ConfigMap the NUMA operator writes. Poolwarden must want what the operator wants,
 * because the operator would undo any other values at once.
 */
export function wantedByKubeletConfigs(inputs: PoolInputs): Wanted | Verdict {
  const { pool, exported, everyKubeletConfig } = inputs;
  const winner = winnerOn(pool, everyKubeletConfig);
  const topology = topologyOf(winner?.spec.kubeletConfig);
  const onNodes = winner
    ? `The nodes of pool ${nameOf(pool)} get their settings from ${describeKubeletConfig(winner)} (${describeTopology(topology)}).`
    : `The nodes of pool ${nameOf(pool)} keep the settings that they had.`;

  const rejected = exported.find((config) => !selectsPool(config, pool) || acceptanceOf(config) === 'rejected');
  if (rejected) {
    const cause = selectsPool(rejected, pool) ? quoted(rejectionOf(rejected)) : 'its selector is empty';
    const problem = `The Machine Config Operator rejected ${describeKubeletConfig(rejected)} (${cause}), but the NUMA operator still gives its settings to the topology exporter.`;
    return verdict(
      'KubeletConfigRejected',
      `${problem} ${onNodes} Correct or delete KubeletConfig ${nameOf(rejected)}.`,
    );
  }
  const overridden = exported.filter(
    (config) => describeTopology(topologyOf(config.spec.kubeletConfig)) !== describeTopology(topology),
  );
  if (overridden.length > 0 || !winner) {
    const problem = `But the NUMA operator gives the topology exporter different settings, from ${listed(overridden.map(describeKubeletConfig))}.`;
    return verdict(
      'KubeletConfigsDisagree',
      `${onNodes} ${problem} ${howToMerge([...overridden, ...(winner ? [winner] : [])])}`,
    );
  }
  return {
    topology,
    source: `These settings come from KubeletConfig ${nameOf(winner)}.`,
    requestVersion: [pool.metadata.generation, winner.metadata.uid, winner.metadata.generation],
    caveat: compareWithNodes(inputs, winner),
  };
}

function howToMerge(configs: KubeletConfig[]): string {
  const owned = configs.find(({ metadata }) => metadata.ownerReferences.length > 0);
  if (!owned) return 'Merge these KubeletConfigs into one.';
  return `Each KubeletConfig replaces the whole kubelet.conf, so keep only one. Put the other settings in ${whereToEdit(owned)}. Then delete the other KubeletConfigs.`;
}

/**
 * An administrator's own MachineConfig, or a drop-in file, can override the KubeletConfig unseen by the NUMA operator.
 */
function compareWithNodes({ pool, rendered }: PoolInputs, winner: KubeletConfig): Verdict | undefined {
  if (rendered instanceof Unknown) return commonVerdictOf(rendered.gap);
  if (!isUpdated(pool)) return undefined;
  const name = pool.status.configuration.name;
  const exported = topologyOf(winner.spec.kubeletConfig);
  const asked = `KubeletConfig ${nameOf(winner)} gives the topology exporter its settings (${describeTopology(exported)})`;
  if (!rendered) {
    return verdict(
      'NodesNotChecked',
      `${asked}. Poolwarden cannot tell whether the nodes of pool ${nameOf(pool)} run the same settings, because it did not find the kubelet.conf of MachineConfig ${name}.`,
    );
  }
  if (meansTheSame(rendered.values, exported)) return undefined;

  const problem = `${asked}, but the nodes of pool ${nameOf(pool)} run other settings (${describeTopology(rendered.values)}), from MachineConfig ${name}.`;
  const dropIn = rendered.dropIns.topologyManagerPolicy ?? rendered.dropIns.topologyManagerScope;
  const cure = dropIn
    ? `The kubelet drop-in file ${dropIn} overrides the KubeletConfig. Give both the same settings.`
    : 'Look for a MachineConfig of your own that replaces kubelet.conf, or for an error that stops the pool from rendering.';
  return withDeadline(
    verdict(
      'RenderPending',
      `${problem} The Machine Config Operator should render a new config for the pool within seconds.`,
    ),
    {
      about: `render of ${winner.metadata.uid} ${winner.metadata.generation}`,
      since: acceptedAt(winner),
      overdue: verdict(
        'NodesDiffer',
        `${problem} This has lasted for more than 15 minutes, and the NUMA scheduler places pods with wrong information. ${cure}`,
      ),
    },
  );
}
