import { findFunction, functions, rules } from '../../functions/index.ts';
import { Engine } from '../../shared/engine/engine.ts';
import { isWellFormedKey } from '../../shared/engine/keys.ts';
import { firstFailure, type Report } from '../../shared/engine/report.ts';
import type { ManualRequest } from '../../shared/engine/run-request.ts';
import type { Runtime } from '../../shared/engine/runtime.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { type CommonOptions, clusterRuntime, connect } from '../connect.ts';
import { printReport } from '../output/report.ts';

export interface Selection {
  functionName?: string;
  name?: string;
}

export function checkSelection({ functionName, name }: Selection): void {
  const routes = functionName === undefined ? [] : findFunction(functionName).routes;
  if (name !== undefined && !isWellFormedKey(name, routes)) {
    throw new PoolwardenError('BadUsage', `${JSON.stringify(name)} is not the name of a Kubernetes object.`);
  }
}

/** Without a function, each rule runs once, however many functions have it. */
export function runSelection(
  runtime: Runtime,
  { functionName, name }: Selection,
  options: Omit<ManualRequest, 'name'>,
): Promise<Report> {
  const everyRoute = functions.flatMap((fn) => fn.routes);
  const routes = functionName
    ? findFunction(functionName).routes
    : rules.flatMap((rule) => everyRoute.find((route) => route.rule === rule) ?? []);
  return new Engine(runtime, routes).runByHand({ name, ...options });
}

/** Prints a report and gives the exit code: 2 on failure, 1 if blocked. */
export function finish(report: Report, { output }: CommonOptions): number {
  printReport(report, output);
  if (firstFailure(report)) return 2;
  return report.results.some(({ outcome }) => outcome === 'blocked') ? 1 : 0;
}

export async function run(selection: Selection, options: CommonOptions & { force?: boolean }): Promise<number> {
  checkSelection(selection);
  return finish(await runSelection(clusterRuntime(connect(options)), selection, { force: options.force }), options);
}
