import { existsSync } from 'node:fs';
import { functionNames, ruleReads } from '../../functions/index.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { type CommonOptions, clusterRuntime, connect, filesRuntime, settings } from '../connect.ts';
import { loadFiles } from '../files/load.ts';
import { WantedKinds } from '../files/wanted-kinds.ts';
import { checkSelection, finish, runSelection, type Selection } from './run.ts';

export async function plan(selection: Selection, options: CommonOptions & { filename?: string[] }): Promise<number> {
  const { functionName: first } = selection;
  if (first && !functionNames.includes(first) && existsSync(first)) {
    throw new PoolwardenError(
      'BadUsage',
      `${JSON.stringify(first)} is no function. Put -f before each file or folder.`,
    );
  }
  checkSelection(selection);
  const runtime = options.filename
    ? filesRuntime(await loadFiles(options.filename, new WantedKinds(ruleReads, settings)))
    : clusterRuntime(connect(options), { dryRun: true });
  const report = await runSelection(runtime, selection, { dryRun: true });
  const needsAttention = report.results.some(({ writes, reason }) => writes.length > 0 || reason === 'NotCollected');
  return finish(report, options) || Number(needsAttention);
}
