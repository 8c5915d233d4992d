import { commonVerdictOf, type Verdict, withDeadline } from '../../engine/verdict.ts';
import { ifKnown, Unknown } from '../../errors.ts';
import { whereToEdit } from '../../openshift/kubelet-configs.ts';
import { holdsProfile, operandConfig, type Profile } from '../../openshift/latency.ts';
import { isTrue, nameOf } from '../../openshift/meta.ts';
import { isUpdated, type Pool } from '../../openshift/pools.ts';
import { listed } from '../../text.ts';
import { parseDocuments } from '../../yaml.ts';
import { describeWrongFrequency, generatedName, hasFrequency, isSameFrequency, ownFrequency } from './frequency.ts';
import type { ControlPlanePart, Workers } from './observe.ts';
import { verdict, words } from './verdicts.ts';
import {
  awaitingConfig,
  upgradeUnderWay,
  waitForControlPlane,
  waitForGeneratedConfig,
  whyNotProcessed,
} from './waits.ts';

/**
 * What must still happen before this profile has rolled out, or undefined if nothing must. The operators' conditions
 * are not enough to tell, because just after a change they still describe the previous profile.
 */
export function awaitedFor(workers: Workers, profile: Profile, frequency: string): Verdict | undefined {
  const earlier =
    workers.kubeletConfigs.map(whyNotProcessed).find(Boolean) ??
    upgradeUnderWay(
      workers,
      workers.configs99.map(({ config }) => config),
    ) ??
    workers.controlPlane.map((part) => waitForOperand(part, profile)).find(Boolean);
  if (earlier) return earlier;
  const onWorkers = whyNotOnWorkers(workers, profile, frequency);
  const state = whyNotAtRest(workers.pool);
  // The next step needs proof that the workers run this profile. So an unknown state, which is otherwise only reported,
  // is a reason to wait here.
  if (onWorkers?.outcome === 'unchanged')
    return poolRolling(profile, workers.pool, state ?? 'runs a rendered MachineConfig that Poolwarden did not find');
  return onWorkers ?? (state ? poolRolling(profile, workers.pool, state) : undefined);
}

function waitForOperand(part: ControlPlanePart, profile: Profile): Verdict | undefined {
  const { operand, operator, gap, revisions } = part;
  if (gap) return commonVerdictOf(gap);
  if (!operator) return undefined;
  const message = (state: string): string => words.controlPlaneRolling(profile.name, operand.kind.kind, state);
  const about = (state: string): string =>
    `Waiting for ${profile.name} to reach the control plane: ${operand.kind.kind} ${state}.`;
  const rolling = (state: string): Verdict => verdict('ControlPlaneRolling', message(state));

  const { conditions, nodeStatuses, latestAvailableRevision } = operator.status;
  // The operator is degraded for a while whenever a control-plane node reboots, so this wait has no deadline.
  const degraded = conditions.find(({ type, status }) => type.endsWith('Degraded') && status === 'True');
  if (degraded) return rolling(`is degraded (${degraded.type})`);
  if (!holdsProfile(operand, operator.spec.observedConfig, profile))
    return waitForControlPlane(
      { about: about('has not taken its values'), message: message('does not have the values of the profile yet') },
      part,
    );
  if (nodeStatuses.some((node) => node.currentRevision !== latestAvailableRevision))
    return rolling(`is rolling out revision ${latestAvailableRevision}`);

  const isIncomplete = conditions.some(
    ({ type, status }) => type === 'WorkerLatencyProfileComplete' && status !== 'True',
  );
  if (isIncomplete || isTrue(conditions, 'WorkerLatencyProfileProgressing')) return rolling('is still progressing');
  // Just after the operator takes the new values, it has made no new revision yet, and every check above passes. So the
  // revisions in use are checked too.
  const old = revisions.find((revision) => {
    const [config] = parseDocuments(revision.data['config.yaml'] ?? '', `ConfigMap ${nameOf(revision)}`);
    return !holdsProfile(operand, operandConfig.safeParse(config).data ?? {}, profile);
  });
  return (
    old &&
    waitForControlPlane(
      {
        about: about(`still runs ${nameOf(old)}, which has other values`),
        message: message(`still runs the revision in ConfigMap ${nameOf(old)}, which has other values`),
      },
      part,
    )
  );
}

/** A frequency that somebody has set on purpose, and that overrides the profile on the workers. */
export function overrideOnWorkers({ onNodes, configs99 }: Workers): { frequency: string; place: string } | undefined {
  const found = onNodes.get('worker');
  const target = ifKnown(found)?.target;
  if (target?.dropIn) return { frequency: target.frequency, place: `the kubelet drop-in file ${target.dropIn}` };
  const winner = configs99.at(-1)?.owner;
  const frequency = ownFrequency(winner);
  return winner && frequency ? { frequency, place: whereToEdit(winner) } : undefined;
}

export function poolRolling(profile: Profile, pool: Pool, state: string): Verdict {
  return verdict(
    'PoolRolling',
    `The profile ${profile.name} has not finished rolling out to the nodes. Pool ${nameOf(pool)} ${state}.`,
  );
}

/** Completes "Pool X ...". Undefined if the pool is not paused or degraded, and all its nodes are updated and ready. */
export function whyNotAtRest(pool: Pool): string | undefined {
  const { metadata, spec, status } = pool;
  if (spec.paused) return 'is paused';
  if (isTrue(status.conditions, 'Degraded')) return 'is degraded';
  const done = Math.min(status.updatedMachineCount, status.readyMachineCount);
  const isAtRest = status.observedGeneration === metadata.generation && isUpdated(pool) && done === status.machineCount;
  return isAtRest ? undefined : 'is updating';
}

/**
 * Why the workers do not run the frequency, although the MachineConfigs `97-` and `99-worker-generated-kubelet*` have
 * it. Undefined if they all run it.
 */
export function whyNotOnWorkers(workers: Workers, profile: Profile, frequency: string): Verdict | undefined {
  const { pool, onNodes, config98, configs99 } = workers;
  const found = onNodes.get('worker');
  if (found instanceof Unknown) return commonVerdictOf(found.gap);
  // Without a KubeletConfig, 98-worker-generated-kubelet is merged last, so the nodes get its kubelet.conf.
  if (configs99.length === 0 && config98 && !hasFrequency(config98, frequency)) {
    const awaiting = awaitingConfig(generatedName(98), config98);
    return waitForGeneratedConfig(describeWrongFrequency(config98, frequency), workers, `98 ${frequency}`, {
      awaiting,
    });
  }
  if (!found) {
    return verdict('NodesNotChecked', words.workersNotChecked(profile.name, frequency));
  }
  const expected = overrideOnWorkers(workers)?.frequency ?? frequency;
  const behind = found.running.find((each) => !isSameFrequency(each.frequency, expected));
  const wrongTarget = found.target && !isSameFrequency(found.target.frequency, expected) ? found.target : undefined;
  if (!wrongTarget) {
    return (
      behind &&
      poolRolling(
        profile,
        pool,
        `${whyNotAtRest(pool) ?? 'is updating'}, and has nodes that still report their status every ${behind.frequency}`,
      )
    );
  }
  const problem = words.wrongTarget(wrongTarget.configName, wrongTarget.frequency, expected);
  if (!workers.isProfileWanted) return verdict('OwnFrequency', words.maybeOnPurpose(problem));
  const later = pool.spec.configuration.source
    .map(({ name }) => name)
    .filter((name) => name > generatedName(97) && !name.includes('-generated-'));
  const suspects = later.length > 0 ? `, such as ${listed(later.toReversed(), 5)}` : '';
  const waiting = withDeadline(
    verdict('RenderPending', `${problem} The Machine Config Operator should render a new config within seconds.`),
    {
      about: `render of ${expected}`,
      overdue: verdict('ProfileMasked', words.profileMasked(problem, suspects)),
    },
  );
  return (
    upgradeUnderWay(
      workers,
      configs99.map(({ config }) => config),
    ) ?? waiting
  );
}
