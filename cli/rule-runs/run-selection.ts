import { closest } from 'fastest-levenshtein';
import type { FileReader } from '../../shared/cluster/file-reader.ts';
import type { ObjectSource } from '../../shared/cluster/object-source.ts';
import { Engine } from '../../shared/engine/engine.ts';
import { splitKey } from '../../shared/engine/keys.ts';
import { EVERY_KEY, firstFailure, type Report, toResult } from '../../shared/engine/report.ts';
import type { Rule } from '../../shared/engine/rule.ts';
import type { ManualRequest } from '../../shared/engine/run-request.ts';
import type { Runtime } from '../../shared/engine/runtime.ts';
import { commonVerdict, endedIn } from '../../shared/engine/verdict.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { nameOf, onlyMetadataOf, type Resource } from '../../shared/openshift/meta.ts';
import type { CommonOptions } from '../connect.ts';
import { describeUnreadableFiles } from '../files/warnings.ts';
import { printReport } from '../output/report.ts';
import { warn } from '../output/terminal.ts';
import type { Selection } from './selection.ts';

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

/** A mistyped name gives "unchanged" and exit code 0. The warning keeps a person from reading that as good news. */
export async function warnOfUnknownName(
  selection: Selection,
  { results }: Report,
  objects: ObjectSource,
): Promise<void> {
  const key = selection.name;
  if (key === undefined) return;
  const own = results.filter((result) => result.key === key);
  if (own.length === 0 || !own.every((each) => endedIn(each, 'NotFound', 'NotCollected'))) return;

  const { name } = splitKey(key);
  const resource = kindThatIsNamed(selection);
  const names = resource ? await namesOf(resource, objects) : [];
  if (names.includes(name) || (names.length === 0 && !own.some((each) => endedIn(each, 'NotFound')))) return;
  const nearest = names.length > 0 ? ` The nearest name is ${closest(name, names)}.` : '';
  warn(`No ${resource?.kind ?? 'object'} named ${key} was found.${nearest}`);
}

/**
 * The kind of object that the typed name refers to. That is a rule's `keyKind`. If every rule of the function
 * translates the name into other keys, it is the kind that triggers the function.
 */
function kindThatIsNamed({ routes, triggers }: Selection): Resource | undefined {
  const byKey = routes.find((route) => !route.keysForName);
  return byKey ? byKey.rule.keyKind : triggers[0]?.resource;
}

async function namesOf(resource: Resource, objects: ObjectSource): Promise<string[]> {
  try {
    return (await objects.list(onlyMetadataOf(resource))).map(nameOf);
  } catch (error) {
    // The caller may have no right to list them. The warning is still worth giving.
    if (error instanceof PoolwardenError) return [];
    throw error;
  }
}

/**
 * A rule checks only the objects that could be read, so it does not know about a pool whose file is unreadable. This
 * adds a `NotCollected` result that represents such objects.
 */
export function withUnreadKeys(report: Report, rules: Rule[], files: FileReader, name: string | undefined): Report {
  const results = rules.flatMap((rule) => {
    const own = report.results.filter((result) => result.rule === rule.name);
    const doesNotApply = own.some((each) => endedIn(each, 'NotChecked')) && !files.hasGap(rule.requiredKind);
    const kind = [rule.keyKind, rule.requiredKind].find((candidate) => files.hasGap(candidate));
    if (!kind || doesNotApply) return own;

    const found = own.filter((each) => !endedIn(each, 'NotChecked', 'NotFound'));
    if (name !== undefined && found.length > 0) return own;
    const message = describeUnreadableFiles(kind);
    return [...found, toResult(rule, name ?? EVERY_KEY, commonVerdict('NotCollected', message))];
  });
  return { ...report, results };
}
