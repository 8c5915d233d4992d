import { mcoAnnotation, type Node } from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import { isCustom, type Pool } from '../../openshift/pools.ts';
import { quoted } from '../../text.ts';
import type { Cure } from './cure.ts';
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
  // A config against which the node checks its disk has been found.
  const lacking = /not found|missing MachineConfig/i.test(reason) ? reason.replace(DISK_CHECK, '') : '';
  const missing = ['currentConfig', 'desiredConfig']
    .map((key) => mcoAnnotation(node, key))
    .find((name) => name.startsWith('rendered-') && lacking.includes(name));
  if (missing) return stallWithout(missing, node, pool);
  return mcoAnnotation(node, 'ostree-finalize-staged-failure') ? 'UnexpectedOsImage' : undefined;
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

export function cureOf(stall: StallName, node: Node, pool: Pool): Cure {
  const { cause, steps, reboots, doNot } = STALLS[stall];
  const [currentConfig = '', desiredConfig = ''] = ['currentConfig', 'desiredConfig'].map((key) =>
    quoted(mcoAnnotation(node, key), 253),
  );
  const drift = { checkedConfig: quoted(checkedConfigOf(node), 253), path: driftedPath(node) };
  const patient = { pool: nameOf(pool), node: nameOf(node), currentConfig, desiredConfig, ...drift };
  return { stall, cause, steps: steps(patient), reboots, doNot };
}
