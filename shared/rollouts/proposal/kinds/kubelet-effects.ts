import { leavesOf } from '../../../json-tree.ts';
import { IN_OWN_FILE } from '../../../openshift/kubelet-configs.ts';
import { KUBELET_CONF } from '../../../openshift/machine-configs.ts';
import { nameOf } from '../../../openshift/meta.ts';
import { type Pool, ROLE } from '../../../openshift/pools.ts';
import { clip, listed } from '../../../text.ts';
import { shown } from '../../changes/values.ts';
import { selectedBy } from '../../render/calibrate.ts';
import type { SourceConfig } from '../../render/source-config.ts';
import { type Consequence, describeEdit, estimated, noted, warned } from '../consequences.ts';
import { type Draft, winnerOf } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { changedSpecFields, isSameValue, type Manifest, specOf } from '../manifest.ts';
import { baseSettings, kubeletOwnerOf, payloadOf, payloadOfOwner, settingsIn } from './kubelet-file.ts';

/**
 * Settings that the operator writes to other files than kubelet.conf. They can reach the nodes even if a later
 * KubeletConfig replaces kubelet.conf.
 */
const OTHER_FILES: Record<string, (config: Manifest | undefined) => unknown> = {
  '/etc/systemd/system/kubelet.service.d/20-logging.conf': (config) => specOf(config).logLevel,
  '/etc/node-sizing-enabled.env': (config) => ({
    automatic: specOf(config).autoSizingReserved,
    reserved: payloadOf(config).systemReserved,
  }),
};

const NEVER_LOST = ['apiVersion', 'kind', ...IN_OWN_FILE];

/** What a new or changed KubeletConfig does to each pool, once the draft has all the proposal's configs. */
export function kubeletEffects(edit: Edit, draft: Draft): Consequence[] {
  if (!edit.after || (edit.before && changedSpecFields(edit.before, edit.after).length === 0)) return [];
  const own = [...draft.configs.values()].filter((config) => kubeletOwnerOf(config) === edit.name);
  const otherFiles = Object.entries(OTHER_FILES).filter(
    ([, valueIn]) => !isSameValue(valueIn(edit.before), valueIn(edit.after)),
  );
  return [...draft.pools.values()]
    .filter((pool) => selectedBy(pool, own).length > 0)
    .flatMap((pool) => [
      ...effectOnKubeletConf(edit, pool, draft),
      ...otherFiles.map(([cause]) =>
        estimated(
          edit,
          [nameOf(pool)],
          { cost: edit.isBeforeKnown ? 'by-policy' : 'unknown', cause },
          `${describeEdit(edit)} probably changes ${cause}.`,
        ),
      ),
    ]);
}

function effectOnKubeletConf(edit: Edit, pool: Pool, draft: Draft): Consequence[] {
  const pools = [nameOf(pool)];
  const winner = winnerOf(KUBELET_CONF, pool, draft.configs);
  if (winner && kubeletOwnerOf(winner) !== edit.name) {
    const message = `The settings of ${describeEdit(edit)} do not reach the nodes' kubelet.conf, because ${describeWriter(winner)} is merged later and replaces the whole file.`;
    return [{ ...noted(edit, pools, 'Overridden', message), isInexact: true }];
  }
  if (!winner?.isLikeness) {
    const message = `${describeEdit(edit)} does not seem to change kubelet.conf. The cost is still unknown, because only the Machine Config Operator can generate that file exactly.`;
    return [estimated(edit, pools, { cost: 'unknown', cause: KUBELET_CONF }, message)];
  }
  const message = `${describeEdit(edit)} probably changes the nodes' kubelet.conf, because no MachineConfig that is merged later replaces that file. This is an estimate, because only the Machine Config Operator can generate the file exactly.`;
  const consequences = [estimated(edit, pools, { cost: 'by-policy', cause: KUBELET_CONF }, message)];
  const hidden = winnerOf(KUBELET_CONF, pool, draft.presentConfigs);
  const lost = hidden && kubeletOwnerOf(hidden) !== edit.name ? settingsLost(hidden, edit, draft) : [];
  if (!hidden || lost.length === 0) return consequences;
  const loss = `KubeletConfig ${edit.name} replaces the whole kubelet.conf of ${describeWriter(hidden)}, because KubeletConfigs are not merged with each other. The nodes lose these settings: ${listed(lost, 20)}. To keep them, copy them into KubeletConfig ${edit.name}.`;
  return [...consequences, warned(edit, pools, 'SettingsLost', loss)];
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
