import * as z from 'zod';
import { isTree, leavesOf, type Tree } from '../../data.ts';
import { IN_OWN_FILE } from '../../openshift/kubelet-configs.ts';
import { KUBELET_CONF } from '../../openshift/machine-configs.ts';
import { nameOf, section } from '../../openshift/meta.ts';
import { isControlPlane, type Pool, ROLE } from '../../openshift/pools.ts';
import { isNewerThanKnown } from '../../openshift/release-table.ts';
import { shown } from '../../rollouts/changes/parts.ts';
import { selectedBy } from '../../rollouts/render/render.ts';
import type { SourceConfig } from '../../rollouts/render/source-config.ts';
import { clip, listed } from '../../text.ts';
import { type Consequence, describeEdit, noted, refused, warned } from '../consequences.ts';
import { type Draft, targetOf, winnerOf } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { NODE_SIZING } from '../generators/generated-files.ts';
import { generateKubelet, kubeletSpec, readSettings } from '../generators/kubelet.ts';
import { whyKubeletStops } from '../generators/kubelet-start.ts';
import { changedSpecFields, isSameValue, parseAs } from '../manifest.ts';
import { baseSettings, kubeletOwnerOf, payloadOf, payloadOfOwner, settingsIn, textIn } from './generated-config.ts';
import { judgePoolConfig, type PoolGenerator } from './pool-config.ts';

const kubelet: PoolGenerator = {
  stem: 'kubelet',
  generate(object, pool, draft, made) {
    const { spec } = parseAs(z.object({ spec: section(kubeletSpec.shape) }), object);
    const release = targetOf(pool, draft);
    const base = baseSettings(nameOf(pool), draft);
    const hasSameTls = made && !changedSpecFields(made.from, object).includes('tlsSecurityProfile');
    const withSameTls = hasSameTls ? settingsIn(made.config) : undefined;
    const generation = generateKubelet(spec, {
      base: base ?? {},
      release,
      isControlPlane: isControlPlane(pool),
      withSameTls,
    });
    if (!base)
      return {
        ...generation,
        doubt: "Poolwarden could not read the pool's own kubelet.conf, which the settings are laid over",
      };
    const [unknown] = release && isNewerThanKnown(release) ? readSettings(spec.kubeletConfig ?? {}, true).unknown : [];
    return unknown
      ? { ...generation, doubt: `Poolwarden does not know whether this release has the setting ${unknown}` }
      : generation;
  },
};

export function judgeKubeletConfig(edit: Edit, draft: Draft): Consequence[] {
  return judgePoolConfig(kubelet, edit, draft);
}

const NEVER_LOST = ['apiVersion', 'kind', ...IN_OWN_FILE];

/** What to tell about a new or changed KubeletConfig, once the draft has all the proposal's configs. */
export function kubeletEffects(edit: Edit, draft: Draft): Consequence[] {
  const own = [...draft.configs.values()].filter((config) => config.isLikeness && kubeletOwnerOf(config) === edit.name);
  const { settings, unknown } = readSettings(payloadOf(edit.after), true);
  return [...draft.pools.values()]
    .filter((pool) => selectedBy(pool, own).length > 0)
    .flatMap((pool) => [
      ...(unknown.length > 0 ? [warned(edit, [nameOf(pool)], 'NoEffect', describeDropped(edit, unknown))] : []),
      ...effectOnKubeletConf(edit, pool, settings.systemReserved, draft),
    ]);
}

/** A blocker if the new settings stop the kubelet. A fault that the nodes run with already is no fault on this release. */
export function kubeletStop(edit: Edit, pools: string[], before: Tree, after: Tree): Consequence[] {
  const known = whyKubeletStops(before);
  const faults = whyKubeletStops(after).filter((fault) => !known.includes(fault));
  return faults.length > 0 ? [refused(edit, pools, 'KubeletWillNotStart', describeStop(edit, faults))] : [];
}

/** Most of `systemReserved` goes into a file of its own, which reaches the nodes even from a hidden KubeletConfig. */
function effectOnKubeletConf(edit: Edit, pool: Pool, ownReserved: unknown, draft: Draft): Consequence[] {
  const systemReserved = withSizedMemory(ownReserved, pool, draft.configs);
  const pools = [nameOf(pool)];
  const winner = winnerOf(KUBELET_CONF, pool, draft.configs);
  const hidden = winnerOf(KUBELET_CONF, pool, draft.presentConfigs);
  // The settings of a KubeletConfig that was refused from the start never reached a node.
  const wasAccepted = [...draft.presentConfigs.values()].some((config) => kubeletOwnerOf(config) === edit.name);
  const reserved = wasAccepted ? payloadOf(edit.before).systemReserved : undefined;
  const running = {
    ...settingsIn(hidden),
    systemReserved: withSizedMemory(reserved, pool, draft.presentConfigs),
  };
  if (winner && kubeletOwnerOf(winner) !== edit.name) {
    return [
      noted(edit, pools, 'Overridden', describeOverridden(edit, winner)),
      ...kubeletStop(edit, pools, running, { systemReserved }),
    ];
  }
  const stop = kubeletStop(edit, pools, running, { ...settingsIn(winner), systemReserved });
  const lost = hidden && kubeletOwnerOf(hidden) !== edit.name ? settingsLost(hidden, edit, draft) : [];
  if (!hidden || lost.length === 0) return stop;
  return [...stop, warned(edit, pools, 'SettingsLost', describeLoss(edit, hidden, lost))];
}

/** Where a KubeletConfig reserves no memory, the pool's file for node sizing does, unless it leaves that to each node. */
function withSizedMemory(systemReserved: unknown, pool: Pool, configs: Draft['configs']): Tree {
  const sizing = textIn(winnerOf(NODE_SIZING, pool, configs), NODE_SIZING) ?? '';
  const [, memory] = /^SYSTEM_RESERVED_MEMORY=(\S+)$/m.exec(sizing) ?? [];
  const isFixed = memory && /^NODE_SIZING_ENABLED=false$/m.test(sizing);
  return { ...(isFixed && { memory }), ...(isTree(systemReserved) && systemReserved) };
}

function describeWriter(config: SourceConfig): string {
  const owner = kubeletOwnerOf(config);
  return owner ? `KubeletConfig ${owner}` : `MachineConfig ${nameOf(config)}`;
}

function settingsLost(hidden: SourceConfig, edit: Edit, draft: Draft): string[] {
  const base = new Map(leavesOf(baseSettings(hidden.metadata.labels[ROLE] ?? '', draft) ?? {}));
  const given = new Map(leavesOf(payloadOf(edit.after)));
  return leavesOf(payloadOfOwner(hidden, draft) ?? settingsIn(hidden) ?? {})
    .filter(([name, value]) => !given.has(name) && !isSameValue(value, base.get(name)))
    .filter(([name]) => !NEVER_LOST.includes(name))
    .map(([name, value]) => [name, shown(name, value)])
    .map(([name, value]) => `${name}=${clip(typeof value === 'string' ? value : JSON.stringify(value), 80)}`);
}

function describeDropped(edit: Edit, unknown: string[]): string {
  return (
    `The kubelet has no setting ${listed(unknown, 5)}, ` +
    `so the Machine Config Operator drops that from ${describeEdit(edit)}. Check the spelling.`
  );
}

function describeStop(edit: Edit, faults: string[]): string {
  return (
    `The kubelet would not start with the settings of ${describeEdit(edit)}. The operator accepts them, ` +
    `so the first node would reboot and stay NotReady. ${faults.slice(0, 5).join(' ')}`
  );
}

function describeOverridden(edit: Edit, winner: SourceConfig): string {
  return (
    `The settings of ${describeEdit(edit)} do not reach the nodes' kubelet.conf, ` +
    `because ${describeWriter(winner)} is merged later and replaces the whole file.`
  );
}

function describeLoss(edit: Edit, hidden: SourceConfig, lost: string[]): string {
  return (
    `KubeletConfig ${edit.name} replaces the whole kubelet.conf of ${describeWriter(hidden)}, ` +
    `because KubeletConfigs are not merged with each other. The nodes lose these settings: ${listed(lost, 20)}. ` +
    `To keep them, copy them into KubeletConfig ${edit.name}.`
  );
}
