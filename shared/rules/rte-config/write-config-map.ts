import { MANAGED } from '../../annotations.ts';
import { DAY_MS, MINUTE_MS } from '../../clock.ts';
import { create, mergePatch } from '../../cluster/planned-writes.ts';
import { type Charge, noWrites, type Plan, type Step } from '../../engine/plan.ts';
import { commonVerdict } from '../../engine/verdict.ts';
import { ConfigMaps } from '../../openshift/core.ts';
import { EXPORTER_PREFIX, NUMA_RESOURCE_NAME, operatorReleaseOf } from '../../openshift/numa.ts';
import { shellWord } from '../../text.ts';
import type { Wanted } from './config-file.ts';
import { CONFIG_KEY, describeTopology, type Layout, layoutOf, renderConfig, saysTheSame } from './config-file.ts';
import { OPERATOR_LABEL, POOL_LABEL } from './keys.ts';
import type { Exporter, Owner } from './observe.ts';
import { verdict, words } from './reasons.ts';

/** For the start of a sentence. */
export function describeConfigMap({ namespace, poolName }: Exporter): string {
  return `The topology exporter's ConfigMap ${namespace}/${EXPORTER_PREFIX}${poolName}`;
}

/** The layout of the operator that runs now. The operator may have been upgraded while the pool was paused. */
function layoutFor({ operator, configMap }: Exporter): Layout {
  const release = operatorReleaseOf(operator);
  if (release) return release === 'from 4.18' ? 'nested' : 'flat';
  return layoutOf(configMap?.data[CONFIG_KEY]) ?? 'nested';
}

/** At most one write, which gives the exporter's ConfigMap the wanted values and removes its dead owners. */
export function writeConfigMap(exporter: Exporter, wanted: Wanted, pause: PauseFacts, deadOwners: Owner[] = []): Plan {
  const { poolName, namespace, operator, configMap } = exporter;
  const before = configMap?.data[CONFIG_KEY];
  const content = renderConfig(layoutFor(exporter), wanted.topology, operator.spec.podExcludes);
  const subject = describeConfigMap(exporter);
  const values = describeTopology(wanted.topology);
  const afterwards = wanted.caveat ?? verdict('InSync', `${subject} is correct (${values}). ${wanted.source}`);
  const isRight = !!configMap && saysTheSame(before, content);
  if (isRight && deadOwners.length === 0) return noWrites(afterwards);

  const name = EXPORTER_PREFIX + poolName;
  if (wanted.reportOnly) {
    const problem = words.notManaged(subject, values, wanted.source);
    const cure = `To let Poolwarden manage it, run: oc annotate -n ${namespace} configmap ${shellWord(name)} ${MANAGED}=true`;
    return noWrites(verdict('NotManaged', `${problem} ${cure}`));
  }
  const labels = { [OPERATOR_LABEL]: NUMA_RESOURCE_NAME, [POOL_LABEL]: poolName };
  const annotations = { [MANAGED]: 'true' };
  const data = { [CONFIG_KEY]: content };
  const changes = isRight ? [] : [{ label: CONFIG_KEY, before: before ?? '', after: content }];
  const wantedState = [content, wanted.requestVersion, operator.metadata.generation];
  const plan = (step: Step): Plan => ({ steps: [step], verdict: afterwards });

  if (!configMap) {
    return plan({
      // The ConfigMap gets no owner, so that the NUMA operator can adopt it later.
      write: create(ConfigMaps, { metadata: { name, namespace, labels, annotations }, data }),
      why: verdict(
        'ConfigMissing',
        `${subject} does not exist. Poolwarden creates it with ${values}. ${wanted.source}`,
      ),
      changes,
      charge: { wanted: ['create', ...wantedState] },
    });
  }
  const drifted = `${subject} is out of date. Poolwarden rewrites it with ${values}. ${wanted.source}`;
  if (deadOwners.length === 0) {
    const write = mergePatch(ConfigMaps, configMap, { metadata: { labels }, data });
    // If nothing holds the operator off, it undoes this repair for the whole pause, whatever else is edited meanwhile.
    const repair = pause.isAboutOperatorsTopology ? [values, pause.episode] : wantedState;
    return plan({
      write,
      why: verdict('ConfigDrifted', drifted),
      changes,
      charge: repairCharge(repair, poolName, pause),
    });
  }
  const living = configMap.metadata.ownerReferences.filter((owner) => !deadOwners.includes(owner));
  const dead = deadOwners.map((owner) => `${owner.kind} ${owner.name}`).join(', ');
  const takeover = words.takeover(dead);
  const metadata = { labels, annotations, ownerReferences: living.length > 0 ? living : null };
  return plan({
    write: mergePatch(ConfigMaps, configMap, { metadata, ...(!isRight && { data }) }),
    why: isRight
      ? verdict('DeadOwnerRemoved', `${subject} is correct. ${takeover}`)
      : verdict('ConfigDrifted', `${drifted} ${takeover}`),
    changes: [...changes, { label: 'owner', before: dead, after: '' }],
    charge: repairCharge(['takeover', ...wantedState], poolName, pause),
  });
}

/** The facts from which Poolwarden works out who has probably undone a repair. */
export interface PauseFacts {
  isPaused: boolean;
  /** Whether this release of OpenShift has admission policies. Undefined if the release is unknown. */
  canHavePolicy: boolean | undefined;
  /** Whether the hold policy is installed. Undefined if that could not be read. */
  hasPolicy?: boolean;
  /**
   * True if the ConfigMap has the wrong topology settings, and a KubeletConfig asks for settings that the nodes do not
   * run. Only then is the NUMA operator the likely writer, and only then would the admission policy have stopped it.
   */
  isAboutOperatorsTopology: boolean;
  /** Tells one pause of the pool from the next, as far as the pool shows it. No edit during a pause changes it. */
  episode?: unknown;
}

/**
 * Limits how often the same repair is made. Each change restarts the topology exporter's pods, and the NUMA operator
 * undoes an edit within milliseconds, so repeating a repair only does harm. A second attempt is allowed, because a
 * newly installed admission policy takes a moment to come into force.
 */
function repairCharge(wanted: unknown, poolName: string, pause: PauseFacts): Charge {
  const undone = `Something has undone Poolwarden's repair of the topology exporter's ConfigMap ${EXPORTER_PREFIX}${poolName}`;
  const retry = `poolwarden retry ${pause.isPaused ? `pool-paused ${shellWord(poolName)}` : 'numa-operator'} --force`;
  const whenTooSoon = verdict(
    'RepairUndone',
    `${undone}. Poolwarden will repair it once more, at least ten minutes after the first repair. ${likelyCause(pause)}`,
  );
  const whenSpent = commonVerdict('BudgetSpent', words.stoppedRepairing(undone, likelyCause(pause), retry));
  return { wanted, limit: 2, windowMs: 30 * DAY_MS, spacing: { ms: 10 * MINUTE_MS, whenTooSoon }, whenSpent };
}

function likelyCause({ isPaused, canHavePolicy, hasPolicy, isAboutOperatorsTopology }: PauseFacts): string {
  if (!isPaused || !isAboutOperatorsTopology) return words.findWriter;
  if (canHavePolicy === false) {
    return words.releaseHasNoPolicies;
  }
  if (hasPolicy) {
    return words.policyInstalled;
  }
  if (hasPolicy === undefined) return words.policyUnread;
  const onlyIf = canHavePolicy ? '' : ', if this is OpenShift 4.17 or later';
  return words.policyMissing(onlyIf);
}
