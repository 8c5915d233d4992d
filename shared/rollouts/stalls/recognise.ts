import { ifKnown, Unknown } from '../../errors.ts';
import { mcoAnnotation, type Node } from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import { isCustom, type Pool } from '../../openshift/pools.ts';
import { quoted } from '../../text.ts';
import type { Health } from '../health.ts';
import { isFailing, isSent, isUpdating, maySkipUpdate } from '../node-state.ts';
import { stopOnTheWay } from '../pending.ts';
import type { Cure, Patient } from './cure.ts';
import { kubeletLossOf } from './lost-kubelet.ts';
import { STALLS, type StallName } from './table.ts';

/** The daemon cuts its reason at this length. */
const LONGEST_REASON = 2000;
const DISK_CHECK = /validating against ([\w.-]+)/i;

/** The stall that a Degraded node's reason shows. Undefined if its words are not known. */
export function recogniseStall(node: Node, pool: Pool): StallName | undefined {
  if (mcoAnnotation(node, 'state') === 'Unreconcilable') return 'Unreconcilable';
  const reason = mcoAnnotation(node, 'reason').slice(0, LONGEST_REASON);
  // Later lines may show the contents of a file, which can say anything. So the first line is tried first.
  const [known] = [quoted(reason, LONGEST_REASON), reason].flatMap((text) =>
    Object.entries(STALLS).filter(([, stall]) => 'words' in stall && stall.words.test(text)),
  );
  if (known) return known[0] as StallName;
  const missing = configReportedMissing(node);
  if (missing) return stallWithout(missing, node, pool);
  if (mcoAnnotation(node, 'ostree-finalize-staged-failure')) return 'UnexpectedOsImage';
  return stopOnTheWay(node, pool.spec.configuration.name) && maySkipUpdate(node) ? 'OldTarget' : undefined;
}

/** The node's own rendered config that its daemon says the cluster does not have. */
export function configReportedMissing(node: Node): string | undefined {
  const reason = isFailing(node) ? mcoAnnotation(node, 'reason').slice(0, LONGEST_REASON) : '';
  // A config against which the node checks its disk has been found.
  const lacking = /not found|missing MachineConfig/i.test(reason) ? reason.replace(DISK_CHECK, '') : '';
  const names: string[] = lacking.match(/rendered-[\w.-]*\w/g) ?? [];
  return ['currentConfig', 'desiredConfig'].map((key) => mcoAnnotation(node, key)).find((name) => names.includes(name));
}

const FAILED_PULL = /failed to update OS|error running rpm-ostree|failed to run command podman|error pulling/i;

/**
 * Like `quoted`, but a failed pull also keeps its `Error:` line, which has the cause. Only a command may show that. The
 * later lines of other errors can hold the contents of a file.
 */
export function quotedWithPullError(text: string, maxBytes?: number): string {
  // A pool's condition joins the reasons of its nodes.
  const [reason = ''] = text.slice(0, LONGEST_REASON).split(/, Node \S+ is reporting/, 1);
  const [first = '', ...later] = reason.trim().split(/\n|\\+n/);
  const error = FAILED_PULL.test(first) && later.find((line) => /^\s*error:/i.test(line));
  return error ? `${quoted(first, maxBytes)} ${quoted(error, maxBytes)}` : quoted(text, maxBytes);
}

/** After its reboot, a node checks its disk against the new config, although `currentConfig` still names the old one. */
export function checkedConfigOf(node: Node): string {
  const [, named] = DISK_CHECK.exec(mcoAnnotation(node, 'reason')) ?? [];
  return mcoAnnotation(node, named === mcoAnnotation(node, 'desiredConfig') ? 'desiredConfig' : 'currentConfig');
}

/** The stall of a node that names a rendered config which does not exist. */
export function stallWithout(config: string, node: Node, pool: Pool): StallName {
  // A built-in pool has no config in its status until the installation has finished. A custom one may just be new.
  if (!pool.status.configuration.name && !isCustom(pool) && !mcoAnnotation(node, 'lastAppliedDrain'))
    return 'BootstrapConfigMissing';
  return config === mcoAnnotation(node, 'currentConfig') ? 'CurrentConfigMissing' : 'DesiredConfigMissing';
}

/** The file or unit that a node's reason names. Empty if it names none. */
export function driftedPath(node: Node): string {
  const line = quoted(mcoAnnotation(node, 'reason'), LONGEST_REASON);
  const [, path, unit] = /(?:for|stat) file\W{1,5}?(\/[^\s"\\;]{1,255})|unit \\?"([\w@.:-]{1,255})/i.exec(line) ?? [];
  return path?.replace(/:$/, '') ?? unit ?? '';
}

export function cureOf(recognised: StallName, node: Node, health: Health): Cure {
  const patient = patientOf(node, health);
  const loss = recognised === 'NodeNotBack' ? patient.kubeletLoss : undefined;
  const stall = loss ? 'KubeletLost' : recognised;
  const { cause, steps, reboots, doNot } = STALLS[stall];
  return { stall, cause: loss ? `${cause} ${loss.cause}` : cause, steps: steps(patient), reboots, doNot };
}

function patientOf(node: Node, { pool, nodes, notReady, rollout }: Health): Patient {
  const said = (key: string): string => mcoAnnotation(node, key) && quoted(mcoAnnotation(node, key), 512);
  const desiredImage = said('desiredImage');
  const { image, change } = ifKnown(rollout) ?? {};
  // Where the MachineOSConfigs were not read, the node shows that there is one. A new one has the name of its pool.
  const presumedOsConfig = rollout instanceof Unknown && desiredImage ? nameOf(pool) : '';
  const isAtRest = (other: Node): boolean =>
    mcoAnnotation(other, 'currentConfig') === mcoAnnotation(node, 'currentConfig') &&
    !isSent(other) &&
    !isUpdating(other) &&
    !notReady.has(nameOf(other));
  const atRest = [node, ...nodes].find(isAtRest);
  const journey = change?.pending.journeys.find((each) => each.nodes.some((other) => nameOf(other) === nameOf(node)));
  return {
    pool: nameOf(pool),
    node: nameOf(node),
    currentConfig: said('currentConfig'),
    desiredConfig: said('desiredConfig'),
    checkedConfig: quoted(checkedConfigOf(node), 253),
    path: driftedPath(node),
    nodeAtRest: atRest ? nameOf(atRest) : '',
    osConfig: image ? nameOf(image.osConfig) : presumedOsConfig,
    currentImage: said('currentImage'),
    desiredImage,
    hasNewerImage: !!image && !image.waitingFor && !!desiredImage && image.osConfig.pullspec !== desiredImage,
    isDegraded: isFailing(node),
    kubeletLoss: change && journey && kubeletLossOf(pool, [journey.start], journey.stop ?? change.pending.to),
  };
}
