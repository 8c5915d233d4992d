import { MANAGED } from '../../annotations.ts';
import { type Verdict, withDeadline } from '../../engine/verdict.ts';
import { kubeletSettingsOf } from '../../openshift/kubelet-settings.ts';
import { requireKubeletConf } from '../../openshift/machine-configs.ts';
import { listed } from '../../text.ts';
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
import { verdict } from './reasons.ts';
import type { Wanted } from './wanted.ts';

interface OnNodes {
  name: string;
  nodeCount: number;
  topology: Topology;
}

/** For a pool that the NUMA operator does not keep: our policy holds it off, or it exports nothing for the pool. */
export function wantedByNodes(
  inputs: PoolInputs,
  { configMap, operator }: Exporter,
  hasDeadOwner: boolean,
): Wanted | Verdict {
  const { pool, running, exported } = inputs;
  const { paused } = pool.spec;
  const found: OnNodes[] = [];
  for (const { name, nodeCount, config } of running) {
    if (!config) return waitForRenderedConfig(`MachineConfig ${name} does not exist`);
    if (configMap || paused) requireKubeletConf(config);
    found.push({ name, nodeCount, topology: topologyOf(kubeletSettingsOf(config)?.values) });
  }
  const commonest = commonestOf(found, pool.status.configuration.name);
  if (!commonest) return waitForRenderedConfig('The pool names no rendered config yet');

  // Each change restarts the exporter, so values that are right for some nodes stay.
  const present = topologyIn(configMap?.data[CONFIG_KEY]);
  const topology = present && found.some((each) => meansTheSame(each.topology, present)) ? present : commonest;
  const agreeing = found.filter((each) => meansTheSame(each.topology, topology));
  const caveat = agreeing.length < found.length ? mixedNodes(found, topology) : undefined;

  // Creating one restarts the exporter, which already assumes the defaults.
  const isNeeded = !isUnset(topology) || (paused && (exported.length > 0 || operator.spec.podExcludes.length > 0));
  if (!configMap && !isNeeded) {
    return caveat ?? verdict('NothingToExport', 'The kubelets have no topology settings, so no ConfigMap is needed.');
  }
  const who = `${caveat ? 'some of ' : ''}the ${paused ? "paused pool's " : ''}nodes`;
  return {
    topology,
    source: `${who} run it (${listed(
      agreeing.map(({ name }) => name),
      3,
    )})`,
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

function mixedNodes(found: OnNodes[], chosen: Topology): Verdict {
  const each = listed(
    found.map(({ name, topology }) => `${name} (${describeTopology(topology)})`),
    4,
  );
  const problem = `The nodes disagree: they run ${each}. No ConfigMap is right for all until the rollout ends.`;
  return verdict('MixedNodes', `${problem} The exporter has ${describeTopology(chosen)}.`);
}

function waitForRenderedConfig(problem: string): Verdict {
  const unknown = `${problem}, so what the kubelets run is unknown.`;
  const cure =
    "This has lasted over 15 minutes, and nobody keeps the exporter's ConfigMap. Check the conditions of the pool.";
  return withDeadline(verdict('RenderedConfigMissing', unknown), {
    about: problem,
    overdue: verdict('RenderedConfigOverdue', `${unknown} ${cure}`),
  });
}
