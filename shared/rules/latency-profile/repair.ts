import { isDeepStrictEqual } from 'node:util';
import { ALLOW_ROLLOUT } from '../../annotations.ts';
import { replaceValue } from '../../cluster/planned-writes.ts';
import { noWrites, type Plan, type Step, withWrites } from '../../engine/plan.ts';
import { commonVerdictOf, type Verdict } from '../../engine/verdict.ts';
import { CONTROLLER_MANAGER, holdsProfile, intervalOf, type Profile } from '../../openshift/latency.ts';
import {
  KUBELET_CONF,
  type KubeletConf,
  type MachineConfig,
  MachineConfigs,
  requireKubeletConf,
} from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { clip, counted, listed } from '../../text.ts';
import { parseDocuments } from '../../yaml.ts';
import { frequencyOf, hasFrequency, ownFrequency } from './frequency.ts';
import type { Workers } from './observe.ts';
import { verdict, words } from './verdicts.ts';
import { upgradeUnderWay, waitForControlPlane, waitForKubeletController, whyNotProcessed } from './waits.ts';

/** An Event's message is cut at about 1,000 bytes. This much is left for the pools, so that the command always fits. */
const MAX_POOLS_BYTES = 350;

/**
 * Gives the profile's frequency to each KubeletConfig's MachineConfig that lacks it. Undefined if none does.
 * If one of them cannot be written, none is, because a partial repair could cost a second reboot.
 */
export function repair(workers: Workers, profile: Profile, frequency: string, hasConsent: boolean): Plan | undefined {
  const stale = workers.configs99.filter(
    ({ config, owner }) => !ownFrequency(owner) && !hasFrequency(config, frequency),
  );
  if (stale.length === 0) return undefined;
  const configs = stale.map(({ config }) => config);

  const orphan = (config: MachineConfig): Verdict =>
    waitForKubeletController(`remove MachineConfig ${nameOf(config)}, which no KubeletConfig owns`, nameOf(config));
  const edits = configs.map((config) => edit(config, profile, frequency));
  const obstacles = [
    ...stale.map(({ config, owner }) => (owner ? whyNotProcessed(owner) : orphan(config))),
    upgradeUnderWay(workers, configs),
    ...edits.filter((entry) => 'outcome' in entry),
  ].filter((obstacle) => obstacle !== undefined);
  const obstacle = obstacles.find(({ outcome }) => outcome === 'blocked') ?? obstacles[0];
  if (obstacle) return noWrites(obstacle);
  if (!hasConsent) return noWrites(needsConsent(workers, configs, profile, frequency));

  const lengthens = configs.some((config) => intervalOf(frequency) > intervalOf(frequencyOf(config)));
  const lag = lengthens ? waitForGracePeriod(workers, profile) : undefined;
  // The edits are in merge order. The MachineConfig that the nodes use is written last, so the workers reboot only
  // once.
  const [first, ...others] = edits.filter((entry) => 'write' in entry);
  return lag ? noWrites(lag) : first && withWrites(first, ...others);
}

function edit(config: MachineConfig, profile: Profile, frequency: string): Step | Verdict {
  const conf = requireKubeletConf(config);
  const edited = withFrequency(conf, frequency);
  if (!edited) {
    return verdict('UnknownEncoding', words.unknownEncoding(nameOf(config), profile.name));
  }
  return {
    write: replaceValue(
      MachineConfigs,
      config,
      `/spec/config/storage/files/${conf.index}/contents/source`,
      edited.source,
    ),
    why: verdict('FrequencyStale', words.frequencyStale(nameOf(config), frequencyOf(config), frequency, profile.name)),
    changes: [{ label: KUBELET_CONF, before: conf.text, after: edited.text }],
    charge: { wanted: [nameOf(config), frequency] },
  };
}

function needsConsent(
  { affected, configs99 }: Workers,
  stale: MachineConfig[],
  profile: Profile,
  frequency: string,
): Verdict {
  const names = stale.map((config) => `${nameOf(config)} (${frequencyOf(config)})`);
  const problem = words.frequencyDiffers(profile.name, frequency, listed(names, 4));
  const cost =
    stale.at(-1) === configs99.at(-1)?.config
      ? words.repairReboots(describeNodes(affected))
      : words.repairRebootsNone(describeNodes(affected));
  const consent = `oc annotate nodes.config/cluster ${ALLOW_ROLLOUT}=${profile.name} --overwrite`;
  return verdict('NeedsConsent', `${problem} ${cost} To allow the repair, run: ${consent}`);
}

/** Such as "2 nodes of pool worker (a, b)". The names of the nodes are left out if they make the text too long. */
function describeNodes(affected: Workers['affected']): string {
  const describe = (withNames: boolean): string => {
    const pools = affected.map(({ pool, nodes }) => {
      const size = nodes.length || pool.status.machineCount;
      const count = size > 0 ? counted(size, 'node') : 'any nodes';
      return `${count} of pool ${nameOf(pool)}${withNames && nodes.length > 0 ? ` (${listed(nodes, 5)})` : ''}`;
    });
    return listed(pools, 5);
  };
  const full = describe(true);
  return full.length <= MAX_POOLS_BYTES ? full : clip(describe(false), MAX_POOLS_BYTES);
}

/** A kubelet that reports more slowly than the control plane's grace period goes NotReady. */
function waitForGracePeriod({ controlPlane }: Workers, profile: Profile): Verdict | undefined {
  const part = controlPlane.find(({ operand }) => operand === CONTROLLER_MANAGER);
  if (part?.gap) return commonVerdictOf(part.gap);
  if (!part?.operator || holdsProfile(CONTROLLER_MANAGER, part.operator.spec.observedConfig, profile)) return undefined;
  return waitForControlPlane(
    {
      about: words.gracePeriodWaitName(profile.name, profile.gracePeriod),
      message: words.gracePeriodPending(profile.name, profile.gracePeriod),
    },
    part,
  );
}

const KEY = 'nodeStatusUpdateFrequency';
const BASE64 = 'data:text/plain;charset=utf-8;base64,';
const PERCENT = 'data:text/plain,';
const VALUE = new RegExp(`(?<=^${KEY}: +["']?|"${KEY}"\\s*:\\s*")[\\w.]+`, 'm');

/**
 * Returns kubelet.conf with a new frequency, and with every other byte unchanged. The Machine Config Operator will
 * generate this file again one day, and any difference from its version would reboot the workers a second time.
 * Returns undefined if the file is not in a form that the operator generates.
 */
function withFrequency(
  { file, text, values }: KubeletConf,
  frequency: string,
): { source: string; text: string } | undefined {
  const found = text.split(KEY).length === 2 ? VALUE.exec(text) : null;
  if (!found || file.contents?.compression) return undefined;
  const before = text.slice(0, found.index);
  const after = text.slice(found.index + found[0].length);
  const edited = before + frequency + after;
  const [was, becomes] = [text, edited].map((content) => parseDocuments(content, 'kubelet.conf')[0]);
  if (found[0] !== values[KEY] || !isDeepStrictEqual(becomes, Object.assign({}, was, { [KEY]: frequency })))
    return undefined;

  const source = file.contents?.source ?? '';
  if (source === BASE64 + Buffer.from(text).toString('base64')) {
    return { source: BASE64 + Buffer.from(edited).toString('base64'), text: edited };
  }
  if (!source.startsWith(PERCENT)) return undefined;
  // Encoders differ in what they escape, so the value is replaced inside the encoded text.
  const bytes = source.slice(PERCENT.length).match(/%..|[ -~]/g) ?? [];
  if (bytes.length !== Buffer.byteLength(text) || PERCENT + bytes.join('') !== source) return undefined;
  bytes.splice(Buffer.byteLength(before), found[0].length, frequency);
  return { source: PERCENT + bytes.join(''), text: edited };
}
