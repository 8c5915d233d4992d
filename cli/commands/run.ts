import { findFunction, functions, rules } from '../../functions/index.ts';
import { Engine } from '../../shared/engine/engine.ts';
import type { Route } from '../../shared/engine/function.ts';
import { isWellFormedKey } from '../../shared/engine/keys.ts';
import { firstFailure, type Report } from '../../shared/engine/report.ts';
import type { ManualRequest } from '../../shared/engine/run-request.ts';
import type { Runtime } from '../../shared/engine/runtime.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { type CommonOptions, clusterRuntime, connect } from '../connect.ts';
import { printReport } from '../output/report.ts';
import { warnOfUnknownName } from './unknown-name.ts';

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
export function routesOf({ functionName }: Selection): Route[] {
  if (functionName) return findFunction(functionName).routes;
  const everyRoute = functions.flatMap((fn) => fn.routes);
  return rules.flatMap((rule) => everyRoute.find((route) => route.rule === rule) ?? []);
}

export async function runSelection(
  runtime: Runtime,
  selection: Selection,
  options: Omit<ManualRequest, 'name'>,
): Promise<Report> {
  const { functionName, name } = selection;
  const report = await new Engine(runtime, routesOf(selection)).runByHand({ name, ...options });
  if (functionName && name) await warnOfUnknownName(findFunction(functionName), name, report, runtime.objects);
  return report;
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
