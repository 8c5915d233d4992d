import { IGNORE } from '../../annotations.ts';
import { noWrites, type Plan } from '../../engine/plan.ts';
import { whyIgnored } from '../../engine/switches.ts';
import { commonVerdict, type Notice, type Verdict, withNotice } from '../../engine/verdict.ts';
import { ConfigMaps } from '../../openshift/core.ts';
import { describeKubeletConfig, KubeletConfigs } from '../../openshift/kubelet-configs.ts';
import { NumaOperators } from '../../openshift/numa.ts';
import { listed, shellWord } from '../../text.ts';
import { CONFIG_KEY, describeTopology, type Topology, topologyIn, topologyOf } from './config-file.ts';
import { wantedByKubeletConfigs } from './from-kubelet-configs.ts';
import { wantedByNodes } from './from-nodes.ts';
import { wantedForHostedPool } from './hosted-source.ts';
import type { Exporter, PoolInputs, Snapshot } from './observe.ts';
import { deadOwnersOf, waitForDeletion } from './owners.ts';
import { verdict } from './reasons.ts';
import type { Hold } from './repair-budget.ts';
import { writeConfigMap } from './write-config-map.ts';

const NOT_HELD: Hold = { isPaused: false, canHavePolicy: undefined, isAboutOperatorsTopology: false };

export function plan(snapshot: Snapshot): Plan {
  if ('notApplicable' in snapshot) return noWrites(commonVerdict('NotApplicable', snapshot.notApplicable));
  const { exporter } = snapshot;
  const ignored = whyIgnored({ resource: NumaOperators, object: exporter.operator });
  if (!ignored) return planForExporter(snapshot);

  // The hold policy cannot see that the resource is ignored, so it goes on refusing the operator.
  const isHeld = 'pool' in snapshot && snapshot.pool.spec.paused && snapshot.canHavePolicy !== false;
  if (!isHeld || ignored.outcome === 'blocked') return noWrites(ignored);
  const { steps, verdict: standing } = planForExporter(snapshot);
  const isWrong = steps.length > 0 || (!exporter.configMap && standing.outcome === 'waiting');
  return noWrites(isWrong ? heldAndIgnored(exporter, snapshot.exported.length > 0) : ignored);
}

function planForExporter(snapshot: Exclude<Snapshot, { notApplicable: string }>): Plan {
  const { exporter } = snapshot;
  if (exporter.configMap?.metadata.deletionTimestamp)
    return noWrites(waitForDeletion(ConfigMaps.kind, exporter.configMap));
  if ('pool' in snapshot)
    return (snapshot.pool.spec.paused ? planForPausedPool : planForRunningPool)(snapshot, exporter);
  const wanted = wantedForHostedPool(snapshot.hostedSources, exporter.poolName);
  return 'outcome' in wanted ? noWrites(wanted) : writeConfigMap(exporter, wanted, NOT_HELD);
}

function planForRunningPool(inputs: PoolInputs, exporter: Exporter): Plan {
  const going = inputs.exported.find(({ metadata }) => metadata.deletionTimestamp);
  if (going) return noWrites(waitForDeletion(KubeletConfigs.kind, going));
  const deadOwners = deadOwnersOf(exporter.configMap, inputs.everyKubeletConfig);
  const wanted =
    inputs.exported.length > 0
      ? wantedByKubeletConfigs(inputs)
      : wantedByNodes(inputs, exporter, deadOwners.length > 0);
  return 'outcome' in wanted ? noWrites(wanted) : writeConfigMap(exporter, wanted, NOT_HELD, deadOwners);
}

function planForPausedPool(inputs: PoolInputs, exporter: Exporter): Plan {
  const wanted = wantedByNodes(inputs, exporter, false);
  if ('outcome' in wanted) return noWrites(wanted);
  const withheld = withheldChange(inputs, wanted.topology);
  const present = topologyIn(exporter.configMap?.data[CONFIG_KEY]);
  const isAboutOperatorsTopology =
    !!withheld && !!present && describeTopology(present) !== describeTopology(wanted.topology);
  const planned = writeConfigMap(exporter, wanted, {
    isPaused: true,
    canHavePolicy: inputs.canHavePolicy,
    isAboutOperatorsTopology,
  });
  // Without a policy, the operator's write goes through and nothing is withheld.
  return { ...planned, verdict: withNotice(planned.verdict, inputs.canHavePolicy === false ? undefined : withheld) };
}

function withheldChange({ exported }: PoolInputs, onNodes: Topology): Notice | undefined {
  const changes = exported.flatMap((config) => {
    const asked = describeTopology(topologyOf(config.spec.kubeletConfig));
    return asked === describeTopology(onNodes) ? [] : [`${describeKubeletConfig(config)} asks for ${asked}`];
  });
  if (changes.length === 0) return undefined;
  return {
    reason: 'ChangeWithheld',
    message: `${listed(changes, 3)}. That change is withheld from the exporter until the pool is unpaused.`,
  };
}

function heldAndIgnored({ poolName, configMap }: Exporter, operatorWouldWrite: boolean): Verdict {
  const problem = `The exporter's ConfigMap is ${configMap ? 'wrong' : 'missing'}, and nobody can write it. The policy poolwarden-rte-hold refuses the NUMA operator while the pool is paused, and the NUMAResourcesOperator is annotated ${IGNORE}.`;
  const cure = `Remove that annotation, or hand this pool back to the operator: oc annotate machineconfigpool ${shellWord(poolName)} ${IGNORE}=true`;
  return verdict('HeldAndIgnored', `${problem} ${operatorWouldWrite ? cure : 'Remove that annotation.'}`);
}
