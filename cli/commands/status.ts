import { functions } from '../../functions/index.ts';
import { isInFuture, MINUTE_MS } from '../../shared/clock.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { OWN_NAMESPACE } from '../../shared/settings.ts';
import type { FunctionStatus } from '../../shared/status/function-status.ts';
import { type Installation, readInstallation } from '../../shared/status/installation.ts';
import type { Readiness } from '../../shared/status/readiness.ts';
import { type KeyFinding, type Status, statusOf } from '../../shared/status/status.ts';
import { printable } from '../../shared/text.ts';
import { type CommonOptions, connect, settings } from '../connect.ts';
import { renderVerdict } from '../output/report.ts';
import { colours, printJson } from '../output/terminal.ts';
import { joinBlocks, wrap } from '../output/text.ts';

const HOW_TO_INSTALL =
  'Install Poolwarden, or set POOLWARDEN_NAMESPACE to the namespace where it is installed. ' +
  '`poolwarden plan` works without an installation.';

export async function status(options: CommonOptions): Promise<number> {
  const namespace = settings.get(OWN_NAMESPACE);
  const api = connect(options);
  const installation = await readInstallation(api, namespace);
  const now = api.now();
  const found = statusOf(functions, installation, now);
  if (installation.entries.length === 0 && found.functions.length === 0) {
    throw new PoolwardenError('NotInstalled', describeNotInstalled(namespace, installation));
  }
  if (options.output === 'json') printJson(found);
  else console.log(renderStatus(found, now));
  return found.healthy ? 0 : 1;
}

const INDENT = ' '.repeat(16);

export function renderStatus(status: Status, now: Date): string {
  const { functions, sources, unsweptRules, results, unknown } = status;
  const sourcesWithoutFunction = sources.filter((source) => !functions.some(({ name }) => name === source.function));
  const problems = [
    ...sourcesWithoutFunction.flatMap(whyBroken),
    ...unsweptRules.map((rule) => describeUnswept(rule, runnersOf(rule, functions))),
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
    version && sweptByVersion && version !== sweptByVersion && describeOtherVersion(version, sweptByVersion),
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

function describeNotInstalled(namespace: string, { services, gaps }: Installation): string {
  const nothing = 'no function of Poolwarden, and none of the ConfigMaps in which the functions record their findings.';
  const problem = services ? `has ${nothing}` : `shows ${nothing} ${gaps[0]}`;
  return `Namespace ${namespace} ${problem} ${HOW_TO_INSTALL}`;
}

function whyOverdue({ lastSweep }: FunctionStatus, now: Date): string {
  return lastSweep && isInFuture(lastSweep, now)
    ? `Its last sweep (timed check) is dated ${lastSweep}, so nothing shows that it still sweeps. ` +
        "Check the clocks of this machine and of the nodes, and the function's PingSource."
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

/**
 * What a write did, in the past tense, by its reason. The ledger keeps the rule's own message, but that was worded
 * before the write.
 */
export const DEEDS: Record<string, string> = {
  PodDead: 'deleted the dead upgrade pod',
  PodMissing: 'annotated the node to make HyperShift start an upgrade pod',
  ConfigMissing: "created the topology exporter's ConfigMap",
  ConfigDrifted: "corrected the topology exporter's ConfigMap",
  DeadOwnerRemoved: "took over the topology exporter's ConfigMap",
  StatusStale: "corrected the NUMA operator's status",
  PauseEnded: "removed its old condition from the NUMA operator's status",
  ConditionRetired: "removed its old condition from the NUMA operator's status",
  FrequencyStale: "corrected the kubelets' status update frequency",
  ProfileStepped: 'stepped to the next latency profile',
  StepRecordObsolete: 'removed the record of its last latency step',
  ForecastUpdated: "updated the pool's forecast",
  ForecastRemoved: "removed the pool's old forecast",
  PoolHeld: 'paused the pool',
  PausedForWindow: 'paused the pool to wait for its window',
  CanaryAdmitted: 'let the canary start',
  CanaryStarted: 'noted that the canary had started',
  NodesAdmitted: "let the pool's other nodes start",
  PausedForTurn: 'paused the pool to wait for its canary or for another pool',
  PoolStopped: 'stopped the pool',
  SoakNoted: "noted the health of the pool's nodes",
  PauseRestored: 'paused the pool again after someone had unpaused it',
  WindowOpened: "opened the pool's window",
  ChangePasses: 'let a harmless change pass',
  GuardUpdated: "told the guard about the pool's window",
  HoldReleased: 'ended its own pause of the pool',
  HoldYielded: "stopped managing the pool's pause",
};

function deedOf(reason: string): string {
  return (Object.hasOwn(DEEDS, reason) && DEEDS[reason]) || 'made a change';
}

function describeUnswept(rule: string, runners: string): string {
  return (
    `No function with a timer runs the rule ${rule}, so Poolwarden may never notice a change whose event was lost. ` +
    `Add a PingSource for ${runners}.`
  );
}

function describeOtherVersion(version: string, sweptByVersion: string): string {
  return (
    `Its label says ${version}, but version ${sweptByVersion} made its last sweep (timed check). ` +
    'If the next sweep does not change that, correct the image tag in your kustomization.'
  );
}
