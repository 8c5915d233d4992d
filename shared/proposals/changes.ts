import { type MachineConfig, MachineConfigs } from '../openshift/machine-configs.ts';
import { nameOf } from '../openshift/meta.ts';
import type { SourceConfigs } from '../rollouts/changes/changes.ts';
import { type Change, changesOf } from '../rollouts/changes/changes.ts';
import { changedParts } from '../rollouts/changes/parts.ts';
import { readIgnition } from '../rollouts/render/read-ignition.ts';
import type { SourceConfig } from '../rollouts/render/source-config.ts';
import type { PoolOutcome } from './judge-pool.ts';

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
    // `note` is dropped here. It warns that a source may have been edited since it was rendered, but a proposal has
    // both versions of each source.
    if (changedParts(cause, from, to).length > 0 || guessed.length === 0) {
      const others = guessed.filter(
        ({ kind, name }) => !found.sources.some((each) => each.kind === kind && each.name === name),
      );
      return { ...found, sources: [...found.sources, ...others] };
    }
    return { cause, actions, sources: guessed };
  });
}

/** Lists an edited config twice, as if the pool had dropped its old version and gained its new version. */
function editedSources({ before, after }: PoolOutcome['sources']): SourceConfigs {
  const keyBefore = (config: SourceConfig): string => `${nameOf(config)}${after.includes(config) ? '' : ' (before)'}`;
  const entry = (key: string, config: SourceConfig): [string, MachineConfig][] => {
    const machineConfig = asMachineConfig(config);
    return machineConfig ? [[key, machineConfig]] : [];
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

// Most sources belong to several pools, so each is parsed only once.
const parsed = new WeakMap<SourceConfig, MachineConfig | undefined>();

function asMachineConfig(config: SourceConfig): MachineConfig | undefined {
  const spec = { ...config.spec, config: readIgnition(config).config ?? config.spec.config };
  if (!parsed.has(config)) parsed.set(config, MachineConfigs.schema.safeParse({ ...config, spec }).data);
  return parsed.get(config);
}
