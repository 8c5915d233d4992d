import { IGNORE, isIgnored, MANAGED } from '../../annotations.ts';
import { DAY_MS } from '../../clock.ts';
import { create, mergePatch } from '../../cluster/planned-writes.ts';
import { noWrites, type Plan, withWrites } from '../../engine/plan.ts';
import { commonVerdict } from '../../engine/verdict.ts';
import type { Charge } from '../../ledger/budget.ts';
import { ConfigMaps } from '../../openshift/core.ts';
import { NUMA_RESOURCE_NAME, operatorReleaseOf } from '../../openshift/numa.ts';
import { shellWord } from '../../text.ts';
import { CONFIG_KEY, describeTopology, type Layout, layoutOf, renderConfig, saysTheSame } from './config-file.ts';
import { CONFIG_MAP_PREFIX, OPERATOR_LABEL, POOL_LABEL } from './keys.ts';
import type { Exporter, Snapshot } from './observe.ts';
import { verdict } from './reasons.ts';
import { type Wanted, wantedForHostedPool, wantedForPool } from './wanted.ts';

export function plan(snapshot: Snapshot): Plan {
  if ('notApplicable' in snapshot) return noWrites(commonVerdict('NotApplicable', snapshot.notApplicable));
  const { exporter } = snapshot;
  if (isIgnored(exporter.operator))
    return noWrites(commonVerdict('Ignored', `The NUMAResourcesOperator is annotated ${IGNORE}.`));
  if (exporter.configMap?.metadata.deletionTimestamp)
    return noWrites(verdict('OwnerGone', 'The ConfigMap is being deleted.'));

  const wanted =
    'pool' in snapshot
      ? wantedForPool(snapshot, exporter)
      : wantedForHostedPool(snapshot.hostedSources, exporter.poolName);
  return 'outcome' in wanted
    ? noWrites(wanted)
    : converge(exporter, wanted, 'pool' in snapshot && snapshot.pool.spec.paused);
}

/** What the running operator reads. It may have been upgraded while the pool was paused. */
function layoutFor({ operator, configMap }: Exporter): Layout {
  const release = operatorReleaseOf(operator);
  if (release) return release === 'from 4.18' ? 'nested' : 'flat';
  return layoutOf(configMap?.data[CONFIG_KEY]) ?? 'nested';
}

function converge(exporter: Exporter, wanted: Wanted, paused: boolean): Plan {
  const { poolName, namespace, operator, configMap } = exporter;
  const before = configMap?.data[CONFIG_KEY];
  const after = renderConfig(layoutFor(exporter), wanted.topology, operator.spec.podExcludes);
  const values = `${describeTopology(wanted.topology)}, as ${wanted.source}`;
  if (configMap && saysTheSame(before, after)) return noWrites(verdict('InSync', `The exporter has ${values}.`));

  const name = CONFIG_MAP_PREFIX + poolName;
  if (wanted.reportOnly) {
    const cure = `To have it kept right: oc annotate -n ${namespace} configmap ${name} ${MANAGED}=true`;
    return noWrites(
      verdict(
        'NotManaged',
        `The ConfigMap should have ${values}, but neither a KubeletConfig nor Poolwarden keeps it. ${cure}`,
      ),
    );
  }
  const labels = { [OPERATOR_LABEL]: NUMA_RESOURCE_NAME, [POOL_LABEL]: poolName };
  const data = { [CONFIG_KEY]: after };
  return withWrites({
    // With no owner: the operator adopts it.
    write: configMap
      ? mergePatch(ConfigMaps, configMap, { metadata: { labels }, data })
      : create(ConfigMaps, { metadata: { name, namespace, labels, annotations: { [MANAGED]: 'true' } }, data }),
    why: configMap
      ? verdict('ConfigDrifted', `The exporter's ConfigMap is out of step. It gets ${values}.`)
      : verdict('ConfigMissing', `The exporter has no ConfigMap. It gets one with ${values}.`),
    changes: [{ label: CONFIG_KEY, before: before ?? '', after }],
    charge: oneRepair([after, wanted.requestVersion, operator.metadata.generation], poolName, paused),
  });
}

/** Each change restarts the exporter's pods, and the operator undoes an edit in milliseconds: a second try only harms. */
function oneRepair(wanted: unknown, poolName: string, paused: boolean): Charge {
  const cause = paused
    ? 'The admission policy poolwarden-rte-hold is probably missing, so nothing holds the NUMA operator off: install it.'
    : 'No admission policy holds the NUMA operator off a pool that is not paused: see why it, or another writer, disagrees.';
  const retry = `poolwarden retry ${paused ? `pool-paused ${shellWord(poolName)}` : 'numa-operator'} --force`;
  const whenSpent = commonVerdict(
    'BudgetSpent',
    `Our repair of the exporter's ConfigMap was undone. ${cause} Then: ${retry}`,
  );
  return { wanted, limit: 1, windowMs: 30 * DAY_MS, whenSpent };
}
