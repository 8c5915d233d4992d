import { IGNORE } from '../../annotations.ts';
import { whyIgnored } from '../../engine/conclude.ts';
import { noWrites, type Plan } from '../../engine/plan.ts';
import { commonVerdict, type Notice, type Verdict, withNotice } from '../../engine/verdict.ts';
import { HOLD_POLICY } from '../../openshift/admission.ts';
import { ConfigMaps } from '../../openshift/core.ts';
import { describeKubeletConfig, KubeletConfigs } from '../../openshift/kubelet-configs.ts';
import { NumaOperators } from '../../openshift/numa.ts';
import { CONFIG_KEY, describeTopology, type Topology, topologyIn, topologyOf } from './config-file.ts';
import { wantedForHostedPool } from './hosted-source.ts';
import { deadOwnersOf, type Exporter, type PoolInputs, type Snapshot, waitForDeletion } from './observe.ts';
import { verdict, words } from './reasons.ts';
import { wantedByKubeletConfigs, wantedByNodes } from './wanted.ts';
import { describeConfigMap, type PauseFacts, writeConfigMap } from './write-config-map.ts';

const NOT_PAUSED: PauseFacts = { isPaused: false, canHavePolicy: undefined, isAboutOperatorsTopology: false };

export function plan(snapshot: Snapshot): Plan {
  if ('notApplicable' in snapshot) return noWrites(commonVerdict('NotApplicable', snapshot.notApplicable));
  const { exporter } = snapshot;
  const ignored = whyIgnored({ resource: NumaOperators, object: exporter.operator });
  if (!ignored) return planForExporter(snapshot);

  // The admission policy cannot see the ignore annotation on the NUMAResourcesOperator, so it still refuses the
  // operator.
  const isHeld = 'pool' in snapshot && snapshot.pool.spec.paused && snapshot.canHavePolicy !== false;
  if (!isHeld || ignored.outcome === 'blocked') return noWrites(ignored);
  const { steps, verdict: unignored } = planForExporter(snapshot);
  const isWrong = steps.length > 0 || (!exporter.configMap && unignored.outcome === 'waiting');
  return noWrites(isWrong ? heldAndIgnored(exporter, snapshot.exported.length > 0) : ignored);
}

function planForExporter(snapshot: Exclude<Snapshot, { notApplicable: string }>): Plan {
  const { exporter } = snapshot;
  if (exporter.configMap?.metadata.deletionTimestamp)
    return noWrites(waitForDeletion(ConfigMaps.kind, exporter.configMap));
  if ('pool' in snapshot)
    return (snapshot.pool.spec.paused ? planForPausedPool : planForRunningPool)(snapshot, exporter);
  const wanted = wantedForHostedPool(snapshot.hostedSources, exporter.poolName);
  return 'outcome' in wanted ? noWrites(wanted) : writeConfigMap(exporter, wanted, NOT_PAUSED);
}

function planForRunningPool(inputs: PoolInputs, exporter: Exporter): Plan {
  const beingDeleted = inputs.exported.find(({ metadata }) => metadata.deletionTimestamp);
  if (beingDeleted) return noWrites(waitForDeletion(KubeletConfigs.kind, beingDeleted));
  const deadOwners = deadOwnersOf(exporter.configMap, inputs.everyKubeletConfig);
  const wanted =
    inputs.exported.length > 0
      ? wantedByKubeletConfigs(inputs)
      : wantedByNodes(inputs, exporter, deadOwners.length > 0);
  return 'outcome' in wanted ? noWrites(wanted) : writeConfigMap(exporter, wanted, NOT_PAUSED, deadOwners);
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
    hasPolicy: inputs.hasPolicy,
    isAboutOperatorsTopology,
    episode: episodeOf(inputs),
  });
  // Without a policy, the operator's write goes through and nothing is withheld.
  return { ...planned, verdict: withNotice(planned.verdict, inputs.canHavePolicy === false ? undefined : withheld) };
}

/** An unpause with a change pending makes `Updating` true, and the next pause makes it false again. */
function episodeOf({ pool: { status } }: PoolInputs): unknown {
  return [status.configuration.name, status.conditions.find(({ type }) => type === 'Updating')?.lastTransitionTime];
}

function withheldChange({ pool, exported }: PoolInputs, onNodes: Topology): Notice | undefined {
  const changes = exported.flatMap((config) => {
    const asked = describeTopology(topologyOf(config.spec.kubeletConfig));
    return asked === describeTopology(onNodes) ? [] : [`${describeKubeletConfig(config)} asks for ${asked}`];
  });
  if (changes.length === 0) return undefined;
  return {
    reason: 'ChangeWithheld',
    message: words.changeWithheld(changes, pool),
  };
}

function heldAndIgnored(exporter: Exporter, operatorWouldWrite: boolean): Verdict {
  const { poolName, configMap } = exporter;
  const problem = [
    `${describeConfigMap(exporter)} is ${configMap ? 'wrong' : 'missing'}, and neither the NUMA operator nor Poolwarden may write it.`,
    `The admission policy ${HOLD_POLICY} refuses the operator's writes while pool ${poolName} is paused.`,
    `Poolwarden does not write because the NUMAResourcesOperator has the annotation ${IGNORE}.`,
  ].join(' ');
  const cure = 'Remove that annotation from the NUMAResourcesOperator.';
  const otherCure = words.orLetOperatorWrite(poolName);
  return verdict('HeldAndIgnored', `${problem} ${cure}${operatorWouldWrite ? otherCure : ''}`);
}
