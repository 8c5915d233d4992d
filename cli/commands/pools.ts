import { existsSync } from 'node:fs';
import type { ClusterChoice } from '../../shared/cluster/credentials.ts';
import type { ObjectSource } from '../../shared/cluster/object-source.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import { type FailOn, poolMeets } from '../../shared/pools/outlook/judge.ts';
import { isStalledOrUnknown } from '../../shared/pools/outlook/outlook.ts';
import { readNodesWithoutPool } from '../../shared/pools/stray-nodes.ts';
import { named, printable } from '../../shared/text.ts';
import { describeSnapshot } from '../files/snapshot.ts';
import { describeUnreadableFiles } from '../files/warnings.ts';
import { printJson, printJsonLine, warn } from '../output/terminal.ts';
import { fleetAsMarkdown, fleetAsText } from '../pools/fleet.ts';
import { poolsJson } from '../pools/json.ts';
import {
  type Look,
  loadDump,
  lookAtAllContexts,
  lookAtCluster,
  lookAtFiles,
  type PoolsReport,
} from '../pools/looks.ts';
import { asMarkdown } from '../pools/markdown.ts';
import { asText } from '../pools/text.ts';
import { changesBetween, watch } from '../pools/watch.ts';
import { exitWith } from '../usage/program.ts';

interface PoolsOptions extends ClusterChoice {
  filename?: string[];
  watch?: boolean;
  allContexts?: boolean;
  minutesPerNode?: number;
  at?: Date;
  failOn?: FailOn;
  output?: 'text' | 'json' | 'markdown';
}

export async function pools(name: string | undefined, options: PoolsOptions): Promise<number> {
  const look = await chooseLook(name, options);
  const { failOn } = options;
  let isCostMet = false;
  let shown: PoolsReport | undefined;
  let hasPrintedChanges = false;
  const printsChanges = options.watch && (options.output ?? 'text') === 'text';
  const show = (report: PoolsReport): void => {
    // At the end of a watch nothing is pending any more, so --fail-on must be checked against every report.
    isCostMet ||= !!failOn && report.pools.some((pool) => poolMeets(failOn, pool));
    // The reader of the output may leave before the watch ends.
    if (isCostMet) exitWith(1);
    hasPrintedChanges = !!printsChanges && !!shown;
    if (printsChanges && shown) printChanges(changesBetween(shown, report, !!options.allContexts));
    else print(report, name !== undefined, options);
    shown = report;
  };
  const report = options.watch ? await watch(look, show) : await look();
  if (!options.watch) show(report);
  // A line cannot hold the cure.
  if (hasPrintedChanges && report.pools.some(({ state }) => state === 'stalled')) {
    console.log();
    print(report, name !== undefined, options);
  }
  if (report.errors.length > 0) return 2;
  return Number(isCostMet || report.pools.some(isStalledOrUnknown));
}

async function chooseLook(name: string | undefined, options: PoolsOptions): Promise<Look> {
  const { filename, allContexts, minutesPerNode, at } = options;
  if (name !== undefined && (name.includes('/') || /\.(ya?ml|json|tar|gz|xz|zip)$/.test(name)) && existsSync(name)) {
    throw new PoolwardenError(
      'BadUsage',
      `${JSON.stringify(name)} is a file or folder, not the name of a pool. Put -f before each file or folder.`,
    );
  }
  const question = { name, minutesPerNode, at };
  if (!filename) {
    return allContexts ? lookAtAllContexts(options, question) : lookAtCluster(options, question);
  }
  const files = await loadDump(filename);
  if (files.snapshot) warn(describeSnapshot(files.snapshot));
  const look = lookAtFiles(files, question);
  if (name === undefined) await warnOfNodesWithoutPool(files);
  if (name !== undefined || !files.hasGap(Pools)) return look;
  const message = describeUnreadableFiles(Pools);
  return async () => ({ ...(await look()), errors: [{ context: null, reason: 'NotCollected', message }] });
}

/** Without this warning, good news about the other pools could be taken to mean that all is well. */
async function warnOfNodesWithoutPool(files: ObjectSource): Promise<void> {
  const strays = await readNodesWithoutPool(files);
  if (strays.length === 0) return;
  warn(
    `The files lack the pool of ${named('node', strays, 3)}, so that pool is not shown. Add the output of: ` +
      'oc get machineconfigpools -o yaml',
  );
}

function print(report: PoolsReport, isOnePool: boolean, options: PoolsOptions): void {
  const { output, allContexts, failOn, watch: isWatch } = options;
  if (output === 'json') {
    (isWatch ? printJsonLine : printJson)(poolsJson(report));
    return;
  }
  const [ofOne, ofAll] = output === 'markdown' ? [asMarkdown, fleetAsMarkdown] : [asText, fleetAsText];
  const shown = allContexts ? ofAll(report, failOn) : ofOne(report, isOnePool);
  console.log(isWatch ? `At ${timeOfDay()}:\n\n${shown}\n` : shown);
}

function printChanges(lines: string[]): void {
  for (const line of lines) console.log(`${timeOfDay()}  ${printable(line)}`);
}

function timeOfDay(): string {
  return new Date().toTimeString().slice(0, 8);
}
