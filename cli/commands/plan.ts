import { type CommonOptions, connect } from '../connect.ts';
import { checkSelection, finish, runSelection, type Selection } from './run.ts';

export async function plan(selection: Selection, options: CommonOptions & { filename?: string[] }): Promise<number> {
  checkSelection(selection);
  const runtime = connect(options).runtime;
  const report = await runSelection(runtime, selection, { dryRun: true });
  const needsAttention = report.results.some(({ writes, reason }) => writes.length > 0 || reason === 'NotCollected');
  return finish(report, options) || Number(needsAttention);
}
