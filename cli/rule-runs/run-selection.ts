import { Engine } from '../../shared/engine/engine.ts';
import { firstFailure, type Report } from '../../shared/engine/report.ts';
import type { ManualRequest } from '../../shared/engine/run-request.ts';
import type { Runtime } from '../../shared/engine/runtime.ts';
import type { CommonOptions } from '../connect.ts';
import { printReport } from '../output/report.ts';
import type { Selection } from './selection.ts';
import { warnOfUnknownName } from './unknown-name.ts';

export async function runSelection(
  runtime: Runtime,
  selection: Selection,
  options: Omit<ManualRequest, 'name'>,
): Promise<Report> {
  const report = await new Engine(runtime, selection.routes).runByHand({ name: selection.name, ...options });
  await warnOfUnknownName(selection, report, runtime.objects);
  return report;
}

/** Prints a report and gives the exit code: 2 on failure, 1 if blocked. */
export function finish(report: Report, { output }: CommonOptions): number {
  printReport(report, output);
  if (firstFailure(report)) return 2;
  return report.results.some(({ outcome }) => outcome === 'blocked') ? 1 : 0;
}
