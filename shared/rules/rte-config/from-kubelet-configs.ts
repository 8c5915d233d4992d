import { type Verdict, verdictOf, withDeadline } from '../../engine/verdict.ts';
import { PoolwardenError } from '../../errors.ts';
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
import { clip, listed } from '../../text.ts';
import { describeTopology, meansTheSame, topologyOf } from './config-file.ts';
import type { PoolInputs } from './observe.ts';
import { verdict } from './reasons.ts';
import type { Wanted } from './wanted.ts';

/** For a pool that the NUMA operator keeps. Any other values than its own would start a fight that we lose. */
export function wantedByKubeletConfigs(inputs: PoolInputs): Wanted | Verdict {
  const { pool, exported, everyKubeletConfig } = inputs;
  const winner = winnerOn(pool, everyKubeletConfig);
  const topology = topologyOf(winner?.spec.kubeletConfig);
  const onNodes = winner
    ? `On the nodes ${describeKubeletConfig(winner)} wins (${describeTopology(topology)}).`
    : 'The nodes keep what they had.';

  const rejected = exported.find((config) => !selectsPool(config, pool) || acceptanceOf(config) === 'rejected');
  if (rejected) {
    const cause = selectsPool(rejected, pool) ? clip(rejectionOf(rejected), 300) : 'its selector is empty';
    const problem = `${describeKubeletConfig(rejected)} was rejected (${cause}), but the NUMA operator uses it anyway.`;
    return verdict('KubeletConfigRejected', `${problem} ${onNodes} Correct or delete ${nameOf(rejected)}.`);
  }
  const losers = exported.filter(
    (config) => describeTopology(topologyOf(config.spec.kubeletConfig)) !== describeTopology(topology),
  );
  if (losers.length > 0 || !winner) {
    const problem = `The NUMA operator uses ${listed(losers.map(describeKubeletConfig))}, with other values.`;
    return verdict(
      'KubeletConfigsDisagree',
      `${onNodes} ${problem} ${howToMerge([...losers, ...(winner ? [winner] : [])])}`,
    );
  }
  return {
    topology,
    source: `KubeletConfig ${nameOf(winner)} asks`,
    requestVersion: [pool.metadata.generation, winner.metadata.uid, winner.metadata.generation],
    caveat: compareWithNodes(inputs, winner),
  };
}

function howToMerge(configs: KubeletConfig[]): string {
  const owned = configs.find(({ metadata }) => metadata.ownerReferences.length > 0);
  if (!owned) return 'Merge them into one KubeletConfig.';
  return `Each replaces the whole kubelet.conf, so keep one: put the other settings in ${whereToEdit(owned)}, and delete the other KubeletConfigs.`;
}

/** A MachineConfig of the administrator's, or a drop-in, can override the KubeletConfig. The operator sees neither. */
function compareWithNodes({ pool, rendered }: PoolInputs, winner: KubeletConfig): Verdict | undefined {
  if (rendered instanceof PoolwardenError) return verdictOf(rendered);
  if (!isUpdated(pool)) return undefined;
  const [name, exported] = [pool.status.configuration.name, topologyOf(winner.spec.kubeletConfig)];
  const asked = `KubeletConfig ${nameOf(winner)} gives the exporter ${describeTopology(exported)}`;
  if (!rendered) {
    return verdict(
      'NodesNotChecked',
      `${asked}. Whether the nodes run that is unknown, as the kubelet.conf of MachineConfig ${name} was not found.`,
    );
  }
  if (meansTheSame(rendered.values, exported)) return undefined;

  const problem = `${asked}, but the nodes run ${describeTopology(rendered.values)} (MachineConfig ${name}).`;
  const dropIn = rendered.dropIns.topologyManagerPolicy ?? rendered.dropIns.topologyManagerScope;
  const cure = dropIn
    ? `The drop-in ${dropIn} overrides the KubeletConfig. Make the two agree.`
    : 'Look for a MachineConfig of your own that replaces kubelet.conf, or for an error that stops the pool from rendering.';
  return withDeadline(verdict('RenderPending', `${problem} The pool should render the change within seconds.`), {
    about: `render of ${winner.metadata.uid} ${winner.metadata.generation}`,
    since: acceptedAt(winner),
    overdue: verdict(
      'NodesDiffer',
      `${problem} The pool has not taken the change in over 15 minutes, so the scheduler is misled. ${cure}`,
    ),
  });
}
