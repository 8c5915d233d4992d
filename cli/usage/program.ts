import { Command, InvalidArgumentError, Option } from 'commander';
import { functionNames, rules } from '../../functions/index.ts';
import manifest from '../../package.json' with { type: 'json' };
import { DAY_MS } from '../../shared/clock.ts';
import { messageOf } from '../../shared/errors.ts';
import { parseInstant } from '../../shared/gates/window/parse.ts';
import { millisecondsOf } from '../../shared/openshift/quantities.ts';
import { fold } from '../output/text.ts';

const DESCRIPTION =
  "Poolwarden's functions keep OpenShift's reboots inside a maintenance window, " +
  'and repair known problems that the operators leave behind. ' +
  'A rule is one thing that Poolwarden checks or repairs. A function is a Knative Service that runs rules in the ' +
  'cluster. Start with `poolwarden install`, or with `poolwarden pools`, which needs no installation.';

/** What each exit code of a command means, as a sentence for its help. */
type ExitCodes = Partial<Record<0 | 1 | 2, string>>;

export const ERROR = 'There was an error.';
export const RUN_EXIT_CODES = {
  0: 'Nothing is blocked, and nothing failed.',
  1: 'Something is blocked: a person must act.',
  2: 'There was an error, or a rule failed.',
};

/** The program with the options that every command takes, and no command yet. */
export function createProgram(): Command {
  return new Command('poolwarden')
    .description(DESCRIPTION)
    .version(manifest.version)
    .option('--kubeconfig <file>', 'the kubeconfig to use (default: KUBECONFIG, then ~/.kube/config)')
    .option('--context <name>', "the context to use (default: the kubeconfig's current context)")
    .option('--as <user>', 'act as this user, or as system:serviceaccount:<namespace>:<name>', notEmpty)
    .option(
      '--as-group <group>',
      'with --as, act as a member of this group (may be repeated)',
      (group, earlier?: string[]) => repeated(notEmpty(group), earlier),
    )
    .option('--as-uid <uid>', 'with --as, act with this UID', notEmpty)
    .configureHelp({ showGlobalOptions: true, minWidthToWrap: 30 })
    .showHelpAfterError('Add --help to see the usage.')
    .exitOverride();
}

/** With an unset shell variable, `--as "$WHO"` must not act with the caller's own rights. */
function notEmpty(value: string): string {
  if (value.trim()) return value;
  throw new InvalidArgumentError('It must not be empty.');
}

export function addCommand(program: Command, name: string, description: string, exitCodes: ExitCodes): Command {
  const rows = Object.entries(exitCodes).map(([code, meaning]) => `  ${code}  ${fold(meaning, 75).join('\n     ')}`);
  return program
    .command(name)
    .description(description)
    .addHelpText('after', `\nExit codes:\n${rows.join('\n')}`);
}

export function exitWith(code: number): void {
  process.exitCode = code;
}

export const FUNCTION = `one of ${functionNames.join(', ')}`;
export const FUNCTION_OR_RULE =
  `a function (${functionNames.join(', ')}) or a rule (${rules.map(({ name }) => name).join(', ')}). ` +
  'Without one, every rule runs';
export const NAME = 'the name of the one node, pool or other object to check (default: all objects)';
export const FORCE =
  'reset the limit on repeating the same write (see `poolwarden explain BudgetSpent`). ' +
  'It never replaces your consent to a reboot, and never overrides poolwarden.dev/ignore or observe mode';

export function output(...moreFormats: string[]): Option {
  return new Option('-o, --output <format>', 'how to print the result')
    .choices(['text', 'json', ...moreFormats])
    .default('text');
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function files(): Option {
  const description =
    'read the cluster from files instead of connecting to it: ' +
    'a YAML or JSON file, a folder, a must-gather, an archive, or - for standard input (may be repeated)';
  return new Option('-f, --filename <path>', description).argParser(repeated);
}

export function failOn(...moreCosts: string[]): Option {
  return new Option(
    '--fail-on <cost>',
    'exit with code 1 if this would happen to any node, or if that is unknown',
  ).choices(['reboot', 'drain', ...moreCosts]);
}

export function minutes(text: string): number {
  if (/^\d{1,5}(\.\d+)?$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give a number of minutes above 0, such as 12.');
}

/** The interval must stay well below five minutes: the alerts treat a reading of that age as a failure. */
const MAX_INTERVAL_SECONDS = 120;

export function intervalSeconds(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_INTERVAL_SECONDS) return Number(text);
  throw new InvalidArgumentError(`Give a whole number of seconds from 1 to ${MAX_INTERVAL_SECONDS}.`);
}

export function instant(text: string): Date {
  try {
    return new Date(parseInstant(text));
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

const LONGEST_OPENING_MS = 7 * DAY_MS;

/** In milliseconds. */
export function openingTime(text: string): number {
  const ms = millisecondsOf(text) ?? 0;
  if (ms >= 1000 && ms <= LONGEST_OPENING_MS) return ms;
  throw new InvalidArgumentError('Give a time of up to 7 days, such as 45m, 2h, 1h30m or 2d.');
}

/** In milliseconds. */
export function timeAgo(text: string): number {
  const ms = millisecondsOf(text) ?? 0;
  if (ms > 0) return ms;
  throw new InvalidArgumentError('Give a length of time, such as 45m, 24h or 7d.');
}
