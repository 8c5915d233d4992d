import type { Reader } from '../../cluster/reader.ts';
import { distinct } from '../../data.ts';
import type { Node } from '../../openshift/core.ts';
import type { MachineConfig } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { inMergeOrder } from '../../rollouts/changes/changes.ts';
import type { Health } from '../../rollouts/health.ts';
import type { Remark } from '../../rollouts/remark.ts';
import { describeProblem } from '../../rollouts/render/source-config.ts';
import type { Cure } from '../../rollouts/stalls/cure.ts';
import { checkedConfigOf, driftedPath } from '../../rollouts/stalls/recognise.ts';
import { listed, shellWord } from '../../text.ts';
import { readBudgetsInTheWay } from './read-pods.ts';
import { readRenderFaults, readSources } from './read-sources.ts';

const MOST_FAULTS = 3;

/** Adds to a blocker what only a command may read: the MachineConfig at fault, or the budget that holds a drain. */
export async function readCureDetails(reader: Reader, health: Health, blocker: Remark): Promise<Remark> {
  const { cure, reason, wait, name } = blocker;
  if (reason === 'RenderDegraded' && !wait) return withRenderFaults(reader, health, blocker);
  const node = cure && health.nodes.find((each) => nameOf(each) === name);
  if (!cure || !node) return blocker;
  if (cure.stall === 'DrainTimeout') return withBudgets(reader, node, blocker, cure);
  if (cure.stall !== 'FileDrift' && cure.stall !== 'UnitDrift') return blocker;
  const owner = await readOwnerOfDrift(reader, health, node);
  const belongs = `${driftedPath(node)} belongs to MachineConfig ${owner}.`;
  return owner ? { ...blocker, cure: { ...cure, cause: `${cure.cause} ${belongs}` } } : blocker;
}

async function withBudgets(reader: Reader, node: Node, blocker: Remark, cure: Cure): Promise<Remark> {
  const holders = (await readBudgetsInTheWay(reader, [node])).filter(({ reason }) => reason === 'DrainBlocked');
  const budgetsInCure = holders.slice(0, MOST_FAULTS);
  const steps = [...budgetsInCure.map(({ message }) => message), ...cure.steps];
  return { ...blocker, cure: { ...cure, steps }, budgetsInCure };
}

/** Whether the cure of a stuck drain says all that the warning about a PodDisruptionBudget would. */
export function isCoveredByCure({ name, namespace, heldNodes }: Remark, blocker: Remark): boolean {
  const isNamed = !!blocker.budgetsInCure?.some((each) => each.name === name && each.namespace === namespace);
  return isNamed && !!heldNodes?.every((node) => node === blocker.name);
}

/** Of the sources of the config that the node expects, the last that has the file or unit. */
async function readOwnerOfDrift(reader: Reader, health: Health, node: Node): Promise<string | undefined> {
  const { pool, target } = health;
  const path = driftedPath(node);
  const running = [pool.status, pool.spec].find(
    ({ configuration }) => configuration.name === checkedConfigOf(node) && configuration.source.length > 0,
  );
  if (!path || !running) return undefined;
  const { found } = await readSources(reader, health);
  const names = running.configuration.source.map(({ name }) => name);
  const writers = names.flatMap((name) => found.get(name) ?? []).filter((config) => writes(config, path));
  return inMergeOrder(writers, target ?? pool)
    .map(nameOf)
    .at(-1);
}

function writes({ spec: { config } }: MachineConfig, path: string): boolean {
  const [unit, dropIn] = path.replace('/etc/systemd/system/', '').split('.d/');
  const hasDropIn = (dropIns: unknown): boolean =>
    Array.isArray(dropIns) && dropIns.some((each) => each?.name === dropIn);
  return (
    config.storage.files.some((file) => file.path === path) ||
    config.systemd.units.some(
      ({ name, dropins, contents, enabled, mask }) =>
        name === unit && (dropIn ? hasDropIn(dropins) : (contents ?? enabled ?? mask) !== undefined),
    )
  );
}

async function withRenderFaults(reader: Reader, { pool }: Health, blocker: Remark): Promise<Remark> {
  const faults = (await readRenderFaults(reader, pool)).slice(0, MOST_FAULTS);
  if (faults.length === 0) return blocker;
  const configs = distinct(faults.flatMap(({ config }) => config?.metadata.name ?? []));
  const cure: Cure = {
    stall: 'CannotRender',
    cause: faults.map(describeProblem).join(' '),
    steps: [
      'Check what the corrected manifest will cost: poolwarden what-if FILE',
      ...configs.map(
        (name) =>
          `Correct MachineConfig ${name} where you keep it, or in the cluster: oc edit machineconfig ${shellWord(name)}`,
      ),
    ],
    reboots: 'Every change that was made in the meantime then rolls out, and may reboot the nodes.',
    doNot:
      'Do not delete a MachineConfig that the nodes already run only to clear the error. That removes its files from them.',
  };
  return { ...blocker, cure, ...(configs.length > 0 && { brief: `cannot render ${listed(configs, 2)}` }) };
}
