import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { functionNames, rules } from '../functions/index.ts';
import manifest from '../package.json' with { type: 'json' };
import { PoolwardenError } from '../shared/errors.ts';
import { printable } from '../shared/text.ts';
import { cleanup } from './commands/cleanup.ts';
import { demo } from './commands/demo.ts';
import { plan } from './commands/plan.ts';
import { pools } from './commands/pools.ts';
import { retry } from './commands/retry.ts';
import { run } from './commands/run.ts';
import { select } from './commands/selection.ts';
import { status } from './commands/status.ts';
import { whatIf } from './commands/what-if.ts';
import { serve } from './serve.ts';

const FUNCTION = `one of ${functionNames.join(', ')}`;
const FUNCTION_OR_RULE = `${FUNCTION}, or one of the rules ${rules.map(({ name }) => name).join(', ')}; default: all`;
const NAME = "a node, pool or resource, as the function's trigger or the rule's key has it; default: every key";
const FORCE = 'reset the write budget; never overrides consent, ignore or observe mode';

const program = new Command('poolwarden')
  .description("Closes the gaps that OpenShift's operators leave around machine config pools.")
  .version(manifest.version)
  .option('--kubeconfig <file>', 'default: KUBECONFIG, then ~/.kube/config')
  .option('--context <name>', "default: the kubeconfig's current context")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('Add --help to see the usage.')
  .exitOverride();

function command(name: string, description: string, exitCodes: string): Command {
  return program.command(name).description(description).addHelpText('after', `\nExit codes: ${exitCodes}`);
}

function output(...moreFormats: string[]): Option {
  return new Option('-o, --output <format>', 'how to print the result')
    .choices(['text', 'json', ...moreFormats])
    .default('text');
}

function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function files(): Option {
  const description =
    'read a YAML or JSON file, a folder, a must-gather, an archive or - for standard input, and no cluster; may be repeated';
  return new Option('-f, --filename <path>', description).argParser(repeated);
}

function failOn(): Option {
  return new Option('--fail-on <cost>', 'exit 1 if nodes would bear this cost, or if the cost is unknown').choices([
    'reboot',
    'drain',
  ]);
}

function minutes(text: string): number {
  if (/^\d{1,5}(\.\d+)?$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give a number of minutes above 0, such as 12.');
}

function exitWith(code: number): void {
  process.exitCode = code;
}

command(
  'pools',
  'Show what every pool will do, and why one is stuck. Writes nothing.',
  '0 nothing is stalled; 1 a pool is stalled or unknown, or --fail-on is met; 2 error',
)
  .argument('[pool]', 'show this pool in full; default: a table of all')
  .addOption(files().conflicts(['watch', 'allContexts']))
  .option('-w, --watch', 'follow a rollout until it ends or stalls')
  .option('--all-contexts', 'ask the cluster of every context in the kubeconfig')
  .option('--minutes-per-node <minutes>', 'how long one node takes; with it, a rollout gets a duration', minutes)
  .addOption(failOn())
  .addOption(output('markdown'))
  .action(async (name, _, self: Command) => exitWith(await pools(name, self.optsWithGlobals())));

command(
  'what-if',
  'Show what a change would cost the nodes, before it is applied. Writes nothing.',
  '0 it can be applied; 1 it would fail to render or be refused, or --fail-on is met; 2 error',
)
  .argument('[path...]', 'the proposal: a YAML or JSON file, a folder, or - for standard input')
  .option(
    '--base <path>',
    'the same files before the change; what only they hold is deleted; may be repeated',
    repeated,
  )
  .option('--delete <Kind/name>', 'an object that the proposal deletes; may be repeated', repeated)
  .addOption(files())
  .addOption(failOn())
  .addOption(output('markdown'))
  .action(async (paths: string[], _, self: Command) => exitWith(await whatIf(paths, self.optsWithGlobals())));

command(
  'plan',
  'Show what would be written and why. Writes nothing.',
  '0 nothing to do; 1 writes pending, blocked, not collected, not yet rendered, or no rule could be checked; 2 error',
)
  .argument('[function|rule]', FUNCTION_OR_RULE)
  .argument('[name]', NAME)
  .addOption(files())
  .addOption(output())
  .action(async (functionName, name, { filename }, self: Command) =>
    exitWith(await plan(select(functionName, name, { command: 'plan', files: filename }), self.optsWithGlobals())),
  );

command('run', 'Run once with your own kubeconfig. Nothing has to be installed.', '0 done; 1 blocked; 2 failure')
  .argument('[function|rule]', FUNCTION_OR_RULE)
  .argument('[name]', NAME)
  .option('--force', FORCE)
  .addOption(output())
  .action(async (functionName, name, _, self: Command) =>
    exitWith(await run(select(functionName, name, { command: 'run' }), self.optsWithGlobals())),
  );

command(
  'retry',
  'Call a deployed function by hand, through a port-forward to the Knative gateway.',
  '0 done; 1 blocked; 2 failure',
)
  .argument('<function>', FUNCTION)
  .argument('[name]', NAME)
  .option('--dry-run', 'show what it would write, and write nothing')
  .option('--force', FORCE)
  .option('--url <url>', 'the forwarded gateway, or the function itself', 'http://127.0.0.1:8080')
  .addOption(output())
  .action(async (functionName: string, name, _, self: Command) =>
    exitWith(await retry(functionName, select(functionName, name, { command: 'retry' }), self.optsWithGlobals())),
  );

command(
  'status',
  'Show what the deployed functions last found.',
  '0 all well; 1 a key is blocked or failed, or a function has missed three sweeps; 2 error',
)
  .addOption(output())
  .action(async (_, self: Command) => exitWith(await status(self.optsWithGlobals())));

command(
  'cleanup',
  'After an uninstall: lift our own pauses, and remove our own annotations and condition.',
  '0 done; 1 blocked; 2 failure',
)
  .option('--dry-run', 'show what it would write, and write nothing')
  .addOption(output())
  .action(async (_, self: Command) => exitWith(await cleanup(self.optsWithGlobals())));

command('serve', 'Run one function over HTTP. This is what the image runs.', '0 after SIGTERM; 2 bad setting')
  .argument('<function>', FUNCTION)
  .action((name: string, _, self: Command) => serve(name, self.optsWithGlobals()));

command(
  'demo',
  'Watch each rule at work on a local API server. Touches no cluster of yours.',
  '0 every check held; 2 error',
)
  .option('--keep', 'stay up afterwards, and print how to try things by hand')
  .action((options: { keep?: boolean }) => demo(options));

// A reader such as `head` may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? process.exitCode : 2),
);

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) return exitWith(error.exitCode === 0 ? 0 : 2);
  if (error instanceof PoolwardenError)
    console.error(`poolwarden: ${error.message.split('\n').map(printable).join('\n')}`);
  else console.error(error);
  exitWith(2);
});
