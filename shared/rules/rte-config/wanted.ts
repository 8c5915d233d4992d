import { MANAGED } from '../../annotations.ts';
import { distinct } from '../../data.ts';
import type { Verdict } from '../../engine/verdict.ts';
import type { ConfigMap } from '../../openshift/core.ts';
import {
  acceptanceOf,
  inMergeOrder,
  type KubeletConfig,
  KubeletConfigs,
  rejectionOf,
  selectsPool,
  suffixOf,
} from '../../openshift/kubelet-configs.ts';
import { kubeletConfOf, requireKubeletConf } from '../../openshift/machine-configs.ts';
import { isOwner, nameOf } from '../../openshift/meta.ts';
import { clip, listed } from '../../text.ts';
import { describeTopology, isUnset, type Topology, topologyOf } from './config-file.ts';
import { hostedTopology } from './hosted-source.ts';
import type { Exporter, PoolInputs } from './observe.ts';
import { verdict } from './reasons.ts';

/** The values that the exporter should have. */
export interface Wanted {
  topology: Topology;
  /** Completes "..., as <source>". */
  source: string;
  /** Changes when a person asks for something anew, which earns a new repair. */
  requestVersion: unknown;
  /** Set where the ConfigMap is nobody's to keep, and a difference is only reported. */
  reportOnly?: boolean;
}

export function wantedForPool(inputs: PoolInputs, exporter: Exporter): Wanted | Verdict {
  const { pool, kubeletConfigs, everyKubeletConfig } = inputs;
  const withPayload = kubeletConfigs.filter((config) => config.spec.kubeletConfig);
  if (pool.spec.paused) return fromNodes(inputs, exporter, withPayload.length > 0);

  const living = everyKubeletConfig.filter((config) => !config.metadata.deletionTimestamp);
  const owners = exporter.configMap?.metadata.ownerReferences.filter(({ kind }) => kind === KubeletConfigs.kind) ?? [];
  const gone =
    owners.find((owner) => !living.some((config) => isOwner(owner, config))) ??
    kubeletConfigs.find((config) => !living.includes(config))?.metadata;
  if (gone) {
    return verdict(
      'OwnerGone',
      `KubeletConfig ${gone.name} is gone or going, and the garbage collector takes its ConfigMap with it.`,
    );
  }
  return withPayload.length > 0 ? fromKubeletConfigs(inputs, withPayload) : fromNodes(inputs, exporter, false);
}

function fromKubeletConfigs({ pool, kubeletConfigs }: PoolInputs, withPayload: KubeletConfig[]): Wanted | Verdict {
  const isApplied = (config: KubeletConfig): boolean =>
    selectsPool(config, pool) && acceptanceOf(config) !== 'rejected';
  // One without a payload still yields a whole kubelet.conf, of defaults.
  const contenders = kubeletConfigs.filter(
    (config) => isApplied(config) && (config.spec.kubeletConfig || suffixOf(config) !== undefined),
  );
  const winner = inMergeOrder(contenders).at(-1);
  const topology = topologyOf(winner?.spec.kubeletConfig);
  const onNodes = winner
    ? `On the nodes KubeletConfig ${nameOf(winner)} wins (${describeTopology(topology)}).`
    : 'The nodes keep what they had.';

  const rejected = withPayload.find((config) => !isApplied(config));
  if (rejected) {
    const cause = selectsPool(rejected, pool) ? clip(rejectionOf(rejected), 300) : 'its selector is empty';
    const problem = `KubeletConfig ${nameOf(rejected)} was rejected (${cause}), but the NUMA operator uses it anyway.`;
    return verdict('KubeletConfigRejected', `${problem} ${onNodes} Correct or delete ${nameOf(rejected)}.`);
  }
  const losers = withPayload.filter(
    (config) => describeTopology(topologyOf(config.spec.kubeletConfig)) !== describeTopology(topology),
  );
  if (losers.length > 0 || !winner) {
    const problem = `The NUMA operator also uses ${listed(losers.map(nameOf))}, with other values.`;
    return verdict('KubeletConfigsDisagree', `${onNodes} ${problem} Merge them into one KubeletConfig.`);
  }
  const requestVersion = [pool.metadata.generation, winner.metadata.uid, winner.metadata.generation];
  return { topology, source: `KubeletConfig ${nameOf(winner)} asks`, requestVersion };
}

function fromNodes(
  { pool, running }: PoolInputs,
  { configMap, operator }: Exporter,
  hasKubeletConfig: boolean,
): Wanted | Verdict {
  const { paused } = pool.spec;
  const configs = running.flatMap(({ config }) => config ?? []);
  if (configs.length === 0 || configs.length < running.length) {
    const missing = running.find(({ config }) => !config)?.name;
    const problem = missing ? `MachineConfig ${missing} does not exist` : 'The pool names no rendered config yet';
    return verdict('RenderedConfigMissing', `${problem}, so what the kubelets run is unknown.`);
  }
  const read = configMap || paused ? requireKubeletConf : kubeletConfOf;
  const found = configs.map((config) => ({ name: nameOf(config), topology: topologyOf(read(config)?.values) }));
  if (distinct(found.map(({ topology }) => describeTopology(topology))).length > 1) {
    const each = listed(
      found.map(({ name, topology }) => `${name} (${describeTopology(topology)})`),
      4,
    );
    return verdict(
      'MixedNodes',
      `The nodes disagree: they run ${each}. No ConfigMap is right for all until the rollout ends.`,
    );
  }
  const topology = topologyOf(found[0]?.topology);
  // Creating one restarts the exporter, which already assumes the defaults.
  const isNeeded = !isUnset(topology) || (paused && (hasKubeletConfig || operator.spec.podExcludes.length > 0));
  if (!configMap && !isNeeded)
    return verdict('NothingToExport', 'The kubelets have no topology settings, so no ConfigMap is needed.');
  return {
    topology,
    source: `the ${paused ? "paused pool's " : ''}nodes run it (${listed(
      found.map(({ name }) => name),
      3,
    )})`,
    requestVersion: pool.metadata.generation,
    reportOnly: !paused && configMap && !(MANAGED in configMap.metadata.annotations),
  };
}

export function wantedForHostedPool(sources: ConfigMap[], poolName: string): Wanted | Verdict {
  const found = sources.flatMap((source) => {
    const topology = hostedTopology(source);
    return topology ? [{ source, topology }] : [];
  });
  const [first] = found;
  if (!first)
    return verdict(
      'NothingToExport',
      `There is no MachineConfigPool ${poolName}, and no KubeletConfig for a NodePool of that name.`,
    );
  if (found.some(({ topology }) => describeTopology(topology) !== describeTopology(first.topology))) {
    const names = listed(found.map(({ source }) => nameOf(source)));
    return verdict(
      'KubeletConfigsDisagree',
      `ConfigMaps ${names} disagree about NodePool ${poolName}. HyperShift allows one: keep one.`,
    );
  }
  const { uid, resourceVersion } = first.source.metadata;
  return {
    topology: first.topology,
    source: `ConfigMap ${nameOf(first.source)} asks`,
    requestVersion: [uid, resourceVersion],
  };
}
