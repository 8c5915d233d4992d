import { setTimeout as sleep } from 'node:timers/promises';
import { IGNORE } from '../../shared/annotations.ts';
import type { Api } from '../../shared/cluster/api.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { isControlPlane, type Pool } from '../../shared/openshift/pools.ts';
import { isSwitchedOn } from '../../shared/switches.ts';
import type { CommonOptions } from '../connect.ts';
import { forEachPool } from '../gates/by-hand.ts';
import { tryWriteAsFunction, type WriteProblem } from '../gates/trial-write.ts';
import { warn } from '../output/terminal.ts';
import { say } from './announce.ts';
import { gatesOf, howToRemoveGates } from './choose.ts';
import type { WantedPart } from './manifests.ts';
import { findPart, idOf } from './parts.ts';
import type { Survey } from './survey.ts';
import type { PartWriter } from './write.ts';

/** An API server takes a moment to learn of a new role. */
const TRIES_FOR_NEW_ROLE = 20;
const BETWEEN_TRIES_MS = 250;

/**
 * Throws if a webhook refuses the function's writes to pools. It runs before the guard is applied, which would close
 * a pool for good. Without a writer this is a dry run, which cannot tell until the function has its role.
 */
export async function requirePoolWrites(
  api: Api,
  options: CommonOptions,
  { survey, wanted }: { survey: Survey; wanted: WantedPart[] },
  writer?: PartWriter,
): Promise<void> {
  const pools = survey.pools.filter((pool) => !isControlPlane(pool) && !isSwitchedOn(pool, IGNORE));
  let problem = await firstProblem(options, pools);
  if (problem?.cause === 'no-role' && writer) {
    const installed = new Set(survey.installed.map(idOf));
    const role = wanted.filter((part) => letsFunctionPatchPools(part) && !installed.has(idOf(part)));
    for (const part of role) await writer.apply(part);
    for (let tries = 0; problem?.cause === 'no-role' && tries < TRIES_FOR_NEW_ROLE; tries++) {
      await sleep(BETWEEN_TRIES_MS);
      problem = await firstProblem(options, pools);
    }
    if (problem?.cause === 'refused')
      await writer.remove((await Promise.all(role.map((part) => findPart(api, part)))).flatMap((part) => part ?? []));
  }
  if (problem?.cause === 'refused') throw refusal(problem, pools);
  if (problem) (problem.cause === 'no-role' && !writer ? say : warn)(problem.message);
}

/** The roles of the rule `rollout`, with the policy that confines them. */
function letsFunctionPatchPools({ metadata: { labels } }: WantedPart): boolean {
  return labels['app.kubernetes.io/component'] === 'pool-paused' && labels['poolwarden.dev/rule'] === 'rollout';
}

async function firstProblem(options: CommonOptions, pools: Pool[]): Promise<WriteProblem | undefined> {
  const { done } = await forEachPool(pools.map(nameOf), (name) => tryWriteAsFunction(options, name));
  return done.find((problem) => problem?.cause === 'refused') ?? done[0];
}

function refusal({ message }: WriteProblem, pools: Pool[]): PoolwardenError {
  const cure = 'Have it allow them, or use --observe. On ROSA Classic and OSD, only observe mode can work.';
  const removals = pools.filter((pool) => gatesOf(pool)).map(howToRemoveGates);
  const caution = removals.length > 0 ? ['A waiting reboot may start when you remove a window or a canary.'] : [];
  return new PoolwardenError(
    'BadUsage',
    [`Nothing was changed. ${message} ${cure}`, ...caution, ...removals].join('\n'),
  );
}
