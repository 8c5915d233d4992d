import { Command, InvalidArgumentError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { repeated } from './options.ts';

/** The program with the options that every command takes, and no command yet. */
export function createProgram(): Command {
  return new Command('poolwarden')
    .description("Closes the gaps that OpenShift's operators leave around machine config pools.")
    .version(manifest.version)
    .option('--kubeconfig <file>', 'default: KUBECONFIG, then ~/.kube/config')
    .option('--context <name>', "default: the kubeconfig's current context")
    .option('--as <user>', 'act as this user, or as system:serviceaccount:<namespace>:<name>', notEmpty)
    .option(
      '--as-group <group>',
      'with --as, act as a member of this group; may be repeated',
      (group, earlier?: string[]) => repeated(notEmpty(group), earlier),
    )
    .option('--as-uid <uid>', 'with --as, act with this UID', notEmpty)
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Add --help to see the usage.')
    .exitOverride();
}

/** With an unset shell variable, `--as "$WHO"` must not act with the caller's own rights. */
function notEmpty(value: string): string {
  if (value.trim()) return value;
  throw new InvalidArgumentError('It must not be empty.');
}

export function addCommand(program: Command, name: string, description: string, exitCodes: string): Command {
  return program.command(name).description(description).addHelpText('after', `\nExit codes: ${exitCodes}`);
}

export function exitWith(code: number): void {
  process.exitCode = code;
}
