import type { Reader } from '../../cluster/reader.ts';
import { distinct } from '../../data.ts';
import { ifKnown, orUnknown, Unknown } from '../../errors.ts';
import { generatorOf, MachineConfigs } from '../../openshift/machine-configs.ts';
import { type Kind, nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { isEmpty } from '../../openshift/selectors.ts';
import type { SourceConfigs } from '../../rollouts/changes/changes.ts';
import type { Health } from '../../rollouts/health.ts';
import { operatorOf, problemsOfPool, proposedConfig, refusalsOf, render } from '../../rollouts/render/render.ts';
import type { RenderProblem } from '../../rollouts/render/source-config.ts';
import { type SourceConfig, sourceConfig } from '../../rollouts/render/source-config.ts';
import { readPolicies } from '../read-rollout.ts';

/** Reads the MachineConfigs that a pool lists as its sources, before and after its pending change. */
export async function readSources(
  reader: Reader,
  { pool, kubeletConfigs: { configs } }: Health,
): Promise<SourceConfigs> {
  const [namesBefore = [], namesAfter = []] = [pool.status, pool.spec].map(({ configuration }) =>
    configuration.source.map(({ name }) => name),
  );
  const read = await Promise.all(
    distinct([...namesBefore, ...namesAfter]).map((name) => orUnknown(() => reader.get(MachineConfigs, name))),
  );
  return {
    namesBefore,
    namesAfter,
    found: new Map(read.flatMap((config) => (!config || config instanceof Unknown ? [] : [[nameOf(config), config]]))),
    kubeletConfigs: configs,
  };
}

const WholeSources: Kind<SourceConfig> = {
  ...MachineConfigs,
  schema: sourceConfig,
  view: 'source',
  checksVersionFirst: false,
};

/** Renders a pool's present MachineConfigs, and gives what the operator would refuse. Empty if that is not known. */
export async function readRenderFaults(reader: Reader, pool: Pool): Promise<RenderProblem[]> {
  const found = await orUnknown(() => findFaults(reader, pool));
  return ifKnown(found) ?? [];
}

async function findFaults(reader: Reader, pool: Pool): Promise<RenderProblem[]> {
  const { machineConfigSelector: selector, configuration } = pool.spec;
  if (!selector || isEmpty(selector)) return [];
  const sources = await reader.list(WholeSources, { selector });
  // A new pool has no rendered config to show how its release renders, so the newest rules are assumed.
  const target = await reader.get(WholeSources, configuration.name);
  const operator = operatorOf(target ?? sourceConfig.parse({ metadata: { name: '(none)' } }), sources);
  const rendering = render(sources, operator);
  const names = sources.map(nameOf);
  const areAllSeen = !pool.mayBeStripped || configuration.source.every(({ name }) => names.includes(name));
  const ofResult = async (): Promise<RenderProblem[]> => [
    ...rendering.resultProblems,
    ...refusalsOf(
      proposedConfig(rendering.spec, operator),
      rendering,
      operator,
      (await readPolicies(reader))?.passedOver,
    ),
  ];
  const problems = [
    ...rendering.sourceProblems,
    ...problemsOfPool(pool, sources, !pool.mayBeStripped),
    ...(target && areAllSeen && rendering.sourceProblems.length === 0 ? await ofResult() : []),
  ];
  // A config that the operator generated is valid, however it looks in a dump.
  const generated = sources.filter(generatorOf).map(nameOf);
  return problems.filter(({ isUncertain, config }) => !isUncertain && !generated.includes(config?.metadata.name ?? ''));
}
