import { Command, InvalidArgumentError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { fold } from '../output/text.ts';
import { repeated } from './options.ts';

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
    .description(
      "Poolwarden's functions keep OpenShift's reboots inside a maintenance window, and repair known problems that the operators leave behind. A rule is one thing that Poolwarden checks or repairs. A function is a Knative Service that runs rules in the cluster. Start with `poolwarden install`, or with `poolwarden pools`, which needs no installation.",
    )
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
