import { type MachineConfig, MachineConfigs } from '../../shared/openshift/machine-configs.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { type Change, changesOf } from '../../shared/rollouts/changes/changes.ts';
import { changedParts } from '../../shared/rollouts/changes/setters.ts';
import type { SourceConfigs } from '../../shared/rollouts/changes/sources.ts';
import type { PoolOutcome } from '../../shared/rollouts/proposal/judge-pool.ts';
import type { SourceConfig } from '../../shared/rollouts/render/source-config.ts';

/** The changes of a proposal, each with the proposed or deleted objects that cause it. */
export function changesOfProposal({ change, sources, estimates }: PoolOutcome): Change[] {
  if (!change) return [];
  const { from, to } = change.pending;
  return changesOf(change.pending, change, editedSources(sources)).map(({ note, ...found }) => {
    const { cause, actions } = found;
    const guessed = estimates
      .filter((estimate) => estimate.cause === cause)
      .map(({ source }) => ({ ...source, machineConfig: '' }));
    if (cause === 'image' && guessed.length === 0) return { ...found, note };
    // The notes are about a config that may have been edited since it was rendered. Here both versions are at hand.
    if (changedParts(cause, from, to).length > 0 || guessed.length === 0) {
      const others = guessed.filter(
        ({ kind, name }) => !found.sources.some((each) => each.kind === kind && each.name === name),
      );
      return { ...found, sources: [...found.sources, ...others] };
    }
    return { cause, actions, sources: guessed };
  });
}

/** An edited config is there twice: its old version as one that the pool has dropped, and its new one. */
function editedSources({ before, after }: PoolOutcome['sources']): SourceConfigs {
  const keyBefore = (config: SourceConfig): string => `${nameOf(config)}${after.includes(config) ? '' : ' (before)'}`;
  const entry = (key: string, config: SourceConfig): [string, MachineConfig][] => {
    const parsed = asMachineConfig(config);
    return parsed ? [[key, parsed]] : [];
  };
  return {
    namesBefore: before.map(keyBefore),
    namesAfter: after.map(nameOf),
    found: new Map([
      ...before.flatMap((config) => entry(keyBefore(config), config)),
      ...[...before, ...after].flatMap((config) => entry(nameOf(config), config)),
    ]),
    kubeletConfigs: [],
  };
}

// Most sources belong to several pools.
const parsed = new WeakMap<SourceConfig, MachineConfig | undefined>();

function asMachineConfig(config: SourceConfig): MachineConfig | undefined {
  if (!parsed.has(config)) parsed.set(config, MachineConfigs.schema.safeParse(config).data);
  return parsed.get(config);
}
