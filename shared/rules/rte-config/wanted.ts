import { MANAGED } from '../../annotations.ts';
import { commonVerdictOf, type Verdict, withDeadline } from '../../engine/verdict.ts';
import { Unknown } from '../../errors.ts';
import {
  acceptanceOf,
  acceptedAt,
  type KubeletConfig,
  kubeletSettingsOf,
  rejectionOf,
  selectsPool,
  winnerOn,
} from '../../openshift/kubelet-configs.ts';
import { requireKubeletConf } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { isUpdated } from '../../openshift/pools.ts';
import { listed, quoted } from '../../text.ts';
import type { Wanted } from './config-file.ts';
import {
  CONFIG_KEY,
  describeTopology,
  isUnset,
  meansTheSame,
  type Topology,
  topologyIn,
  topologyOf,
} from './config-file.ts';
import type { Exporter, PoolInputs } from './observe.ts';
import { verdict, words } from './reasons.ts';

/**
 * The settings for a pool whose ConfigMap the NUMA operator writes. Poolwarden must want what the operator wants,
 * because the operator would undo any other values at once.
 */
export function wantedByKubeletConfigs(inputs: PoolInputs): Wanted | Verdict {
  const { pool, exported, everyKubeletConfig } = inputs;
  const winner = winnerOn(pool, everyKubeletConfig);
  const topology = topologyOf(winner?.spec.kubeletConfig);
  const onNodes = winner
    ? words.settingsFrom(pool, winner, topology)
    : `The nodes of pool ${nameOf(pool)} keep the settings that they had.`;

  const rejected = exported.find((config) => !selectsPool(config, pool) || acceptanceOf(config) === 'rejected');
  if (rejected) {
    const cause = selectsPool(rejected, pool) ? quoted(rejectionOf(rejected)) : 'its selector is empty';
    const problem = words.rejected(rejected, cause);
    return verdict(
      'KubeletConfigRejected',
      `${problem} ${onNodes} Correct or delete KubeletConfig ${nameOf(rejected)}.`,
    );
  }
  const overridden = exported.filter(
    (config) => describeTopology(topologyOf(config.spec.kubeletConfig)) !== describeTopology(topology),
  );
  if (overridden.length > 0 || !winner) {
    const problem = words.overridden(overridden);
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
  return words.keepOnlyOne(owned);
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
    return verdict('NodesNotChecked', words.nodesNotChecked(asked, pool, name));
  }
  if (meansTheSame(rendered.values, exported)) return undefined;

  const problem = words.nodesDiffer(asked, pool, rendered.values, name);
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
      overdue: verdict('NodesDiffer', words.nodesStillDiffer(problem, cure)),
    },
  );
}

interface OnNodes {
  name: string;
  nodeCount: number;
  topology: Topology;
}

/**
 * The settings for a pool whose ConfigMap the NUMA operator does not write. Either the pool is paused and the admission
 * policy refuses the operator's writes, or the operator uses no KubeletConfig for the pool.
 */
export function wantedByNodes(
  inputs: PoolInputs,
  { configMap, operator }: Exporter,
  hasDeadOwner: boolean,
): Wanted | Verdict {
  const { pool, running, exported } = inputs;
  const { paused } = pool.spec;
  const found: OnNodes[] = [];
  for (const { name, nodeCount, config } of running) {
    if (!config) return waitForRenderedConfig(`MachineConfig ${name} does not exist`, nameOf(pool));
    if (configMap || paused) requireKubeletConf(config);
    found.push({ name, nodeCount, topology: topologyOf(kubeletSettingsOf(config)?.values) });
  }
  const commonest = commonestOf(found, pool.status.configuration.name);
  if (!commonest) return waitForRenderedConfig('The pool names no rendered config yet', nameOf(pool));

  // Each change restarts the topology exporter, so the present settings stay as long as some node runs them.
  const present = topologyIn(configMap?.data[CONFIG_KEY]);
  const topology = present && found.some((each) => meansTheSame(each.topology, present)) ? present : commonest;
  const agreeing = found.filter((each) => meansTheSame(each.topology, topology));
  const caveat = agreeing.length < found.length ? mixedNodes(found, topology, nameOf(pool)) : undefined;

  // Without a ConfigMap the topology exporter assumes the defaults. Creating one with the defaults would only restart
  // it.
  const isNeeded = !isUnset(topology) || (paused && (exported.length > 0 || operator.spec.podExcludes.length > 0));
  if (!configMap && !isNeeded) {
    return (
      caveat ??
      verdict(
        'NothingToExport',
        `The kubelets of pool ${nameOf(pool)} have no topology settings, so the topology exporter needs no ConfigMap.`,
      )
    );
  }
  const who = `${caveat ? 'Some' : 'The'} nodes of ${paused ? 'paused ' : ''}pool ${nameOf(pool)}`;
  const configNames = agreeing.map(({ name }) => name);
  return {
    topology,
    source: `${who} run these settings, from MachineConfig ${listed(configNames, 3)}.`,
    requestVersion: pool.metadata.generation,
    reportOnly: !paused && !hasDeadOwner && configMap && !(MANAGED in configMap.metadata.annotations),
    caveat,
  };
}

/** The values that most nodes run. A tie goes to the config in the pool's status, which all of them ran before. */
function commonestOf(found: OnNodes[], nameInStatus: string): Topology | undefined {
  const weightOf = ({ topology }: OnNodes): number =>
    found
      .filter((other) => meansTheSame(other.topology, topology))
      .reduce((sum, { name, nodeCount }) => sum + nodeCount + (name === nameInStatus ? 0.5 : 0), 0);
  return found.toSorted((a, b) => weightOf(b) - weightOf(a))[0]?.topology;
}

function mixedNodes(found: OnNodes[], chosen: Topology, poolName: string): Verdict {
  const each = listed(
    found.map(({ name, topology }) => `MachineConfig ${name} (${describeTopology(topology)})`),
    4,
  );
  const problem = words.mixedNodes(poolName, each);
  return verdict('MixedNodes', `${problem} For now, it uses ${describeTopology(chosen)}.`);
}

/** The ledger stores `problem` as the name of the wait, so a change to its words restarts the 15 minutes. */
function waitForRenderedConfig(problem: string, poolName: string): Verdict {
  const unknown = `${problem}, so Poolwarden cannot tell which topology settings the nodes of pool ${poolName} run.`;
  const cure = words.renderOverdue(poolName);
  return withDeadline(verdict('RenderedConfigMissing', unknown), {
    about: problem,
    overdue: verdict('RenderedConfigOverdue', `${unknown} ${cure}`),
  });
}
