import { isInFuture, MINUTE_MS } from '../../shared/clock.ts';
import type { FunctionStatus } from '../../shared/status/function-status.ts';
import type { Readiness } from '../../shared/status/readiness.ts';
import type { KeyFinding, Status } from '../../shared/status/status.ts';
import { printable } from '../../shared/text.ts';
import { renderVerdict } from '../output/report.ts';
import { colours } from '../output/terminal.ts';
import { joinBlocks, wrap } from '../output/text.ts';
import { deedOf } from './past-tense.ts';

const INDENT = ' '.repeat(16);

export function renderStatus(status: Status, now: Date): string {
  const { functions, sources, unsweptRules, results, unknown } = status;
  const sourcesWithoutFunction = sources.filter((source) => !functions.some(({ name }) => name === source.function));
  const problems = [
    ...sourcesWithoutFunction.flatMap(whyBroken),
    ...unsweptRules.map(
      (rule) =>
        `No function with a timer runs the rule ${rule}, so Poolwarden may never notice a change whose event was lost. Add a PingSource for ${runnersOf(rule, functions)}.`,
    ),
  ];
  return joinBlocks([
    functions.flatMap((fn) => renderFunction(fn, status, now)),
    problems.map((problem) => colours.red(wrap(printable(problem), ''))),
    results.flatMap((result) => renderFinding(result, now)),
    unknown.map((sentence) => colours.yellow(wrap(printable(sentence), ''))),
    [summary(status)],
  ]);
}

function summary({ healthy, functions, results, unknown }: Status): string {
  if (healthy)
    return unknown.length > 0 ? 'No problem was found, but some things are unknown.' : 'Nothing needs attention.';
  return functions.length + results.length > 0
    ? 'Something above needs attention.'
    : 'No function is deployed, so nothing is being checked.';
}

function renderFunction(fn: FunctionStatus, { sources }: Status, now: Date): string[] {
  const { name, version, sweptByVersion, mode, overdue, failure, skippedRules } = fn;
  const facts = [version ? `version ${version}` : 'version unknown', sweepOf(fn, now), mode && `mode ${mode}`];
  const notes = [
    skippedRules.length > 0 && `SKIP_RULES turns off ${skippedRules.join(', ')}.`,
    version &&
      sweptByVersion &&
      version !== sweptByVersion &&
      `Its label says ${version}, but version ${sweptByVersion} made its last sweep (timed check). If the next sweep does not change that, correct the image tag in your kustomization.`,
  ];
  const problems = [
    ...[fn, ...sources.filter((source) => source.function === name)].flatMap(whyBroken),
    overdue && whyOverdue(fn, now),
    failure,
  ];
  const indented = (lines: unknown[]): string[] =>
    lines.filter((line) => typeof line === 'string').map((line) => wrap(printable(line), INDENT));
  return [
    colours.bold(name.padEnd(INDENT.length)) + printable(facts.filter(Boolean).join(', ')),
    ...indented(notes),
    ...indented(problems).map((line) => colours.red(line)),
  ];
}

function whyOverdue({ lastSweep }: FunctionStatus, now: Date): string {
  return lastSweep && isInFuture(lastSweep, now)
    ? `Its last sweep (timed check) is dated ${lastSweep}, so nothing shows that it still sweeps. Check the clocks of this machine and of the nodes, and the function's PingSource.`
    : 'It has missed three sweeps (timed checks), so its findings may be out of date. Check its PingSource and its Service.';
}

function sweepOf({ hasTimer, lastSweep }: FunctionStatus, now: Date): string {
  if (hasTimer === false) return 'has no timer';
  if (lastSweep) return `swept ${ago(lastSweep, now)}`;
  return hasTimer ? 'has not swept yet' : 'has not swept yet, and may have no timer';
}

function renderFinding(finding: KeyFinding, now: Date): string[] {
  const { rule, key, outcome, reason, since } = finding;
  const time = `${since.slice(0, 16).replace('T', ' ')} UTC`;
  const message =
    outcome === 'changed'
      ? `Poolwarden ${deedOf(reason)} at ${time}. It said then: "${finding.message}"`
      : finding.message;
  return renderVerdict({ outcome, reason, message }, `${rule} ${key} (${ago(since, now)})`);
}

function whyBroken({ ready, whyNotReady }: Readiness): string[] {
  return ready === false && whyNotReady ? [whyNotReady] : [];
}

function runnersOf(rule: string, functions: FunctionStatus[]): string {
  return functions.flatMap(({ name, rules }) => (rules.includes(rule) ? name : [])).join(' or ');
}

function ago(time: string, now: Date): string {
  if (isInFuture(time, now)) return 'at a time in the future';
  const minutes = Math.round((now.getTime() - Date.parse(time)) / MINUTE_MS);
  return minutes < 120 ? `${minutes} min ago` : `${Math.round(minutes / 60)} h ago`;
}
