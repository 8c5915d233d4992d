import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };

/** The program with the options that every command takes, and no command yet. */
export function createProgram(): Command {
  return new Command('poolwarden')
    .description("Closes the gaps that OpenShift's operators leave around machine config pools.")
    .version(manifest.version)
    .option('--kubeconfig <file>', 'default: KUBECONFIG, then ~/.kube/config')
    .option('--context <name>', "default: the kubeconfig's current context")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Add --help to see the usage.')
    .exitOverride();
}

export function addCommand(program: Command, name: string, description: string, exitCodes: string): Command {
  return program.command(name).description(description).addHelpText('after', `\nExit codes: ${exitCodes}`);
}

export function exitWith(code: number): void {
  process.exitCode = code;
}
