import { distinct } from '../../data.ts';
import type { Plan } from '../../engine/plan.ts';
import { type Notice, type Verdict, withNotice } from '../../engine/verdict.ts';
import { nameOf } from '../../openshift/meta.ts';
import { groupsByPool, type NodeGroup, type NumaOperator, poolsOfGroup } from '../../openshift/numa.ts';
import type { Pool } from '../../openshift/pools.ts';
import { listed } from '../../text.ts';
import { correctStatus, withdrawCondition } from './correct-status.ts';
import type { Snapshot } from './observe.ts';
import { awaitedPool, waitForOperator } from './operator-state.ts';
import { verdict, words } from './verdicts.ts';

export function plan({ operator, pools }: Snapshot): Plan {
  const groups = groupsByPool(operator, pools);
  const inGroups = pools.filter((pool) => groups.has(nameOf(pool)));
  const paused = inGroups
    .filter((pool) => pool.spec.paused)
    .map(nameOf)
    .sort();
  const correction = correctStatus(operator, groups);
  const unlisted = groupsWithoutEntry(operator, pools);
  // On 4.20, observedGeneration can stay behind for ever. If the pools' entries are right, the operator has seen the
  // spec.
  const showsOldSpec = !!correction?.changes.some(({ label }) => !/^status\.(daemonsets|relatedObjects)/.test(label));
  const waiting = waitForOperator(operator, showsOldSpec || unlisted.length > 0);

  const finding =
    stuckOnPool(awaitedPool(operator, inGroups), correction !== undefined) ??
    waiting ??
    reportUnlisted(unlisted) ??
    verdict(
      paused.length > 0 ? 'PoolsPaused' : 'StatusCurrent',
      'The status of the NUMAResourcesOperator agrees with its spec.',
    );
  const notice: Notice = {
    reason: 'PoolsPaused',
    message: `These pools of the NUMA node groups are paused: ${listed(paused, 50)}.`,
  };
  const whyWithdraw = verdict(paused.length > 0 ? 'ConditionRetired' : 'PauseEnded', words.conditionRetired);
  const steps = [waiting ? undefined : correction, withdrawCondition(operator, whyWithdraw)];
  return {
    steps: steps.filter((step) => step !== undefined),
    verdict: withNotice(finding, paused.length > 0 ? notice : undefined),
  };
}

function stuckOnPool(awaited: Pool | undefined, isStale: boolean): Verdict | undefined {
  if (awaited?.status.machineCount === 0) {
    return verdict('ProgressingOnEmptyPool', words.waitsForEmptyPool(nameOf(awaited)));
  }
  if (!awaited?.spec.paused || isStale) return undefined;
  return verdict('ProgressingOnPausedPool', words.waitsForPausedPool(nameOf(awaited)));
}

function groupsWithoutEntry({ spec, status }: NumaOperator, pools: Pool[]): string[] {
  const entries = new Set([
    ...status.machineconfigpools.map(({ name }) => name),
    ...status.nodeGroups.map(({ selector }) => selector),
  ]);
  const describe = (group: NodeGroup, index: number): string[] => {
    const names = poolsOfGroup(group, pools);
    if (names.length === 0) return [`spec.nodeGroups[${index}], which selects no pool`];
    return names.filter((name) => !entries.has(name)).map((name) => `pool ${name}`);
  };
  return distinct(spec.nodeGroups.flatMap(describe));
}

function reportUnlisted(unlisted: string[]): Verdict | undefined {
  if (unlisted.length === 0) return undefined;
  return verdict('GroupNotInStatus', words.groupNotInStatus(listed(unlisted)));
}
