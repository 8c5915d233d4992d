import type { Command } from 'commander';
import { cleanup } from '../commands/cleanup.ts';
import { exporter, intervalSeconds } from '../commands/exporter.ts';
import { retry } from '../commands/retry.ts';
import { run } from '../commands/run.ts';
import { select } from '../commands/selection.ts';
import { status } from '../commands/status.ts';
import { serve } from '../serve.ts';
import { FORCE, FUNCTION, FUNCTION_OR_RULE, NAME, output } from './options.ts';
import { addCommand, exitWith } from './program.ts';

/** The commands that run the rules, or look after an installed Poolwarden. */
export function addOperatingCommands(program: Command): void {
  addCommand(
    program,
    'run',
    'Run once with your own kubeconfig. Nothing has to be installed.',
    '0 done; 1 blocked; 2 failure',
  )
    .argument('[function|rule]', FUNCTION_OR_RULE)
    .argument('[name]', NAME)
    .option('--force', FORCE)
    .addOption(output())
    .action(async (functionName, name, _, self: Command) =>
      exitWith(await run(select(functionName, name, { command: 'run' }), self.optsWithGlobals())),
    );

  addCommand(
    program,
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

  addCommand(
    program,
    'status',
    'Show whether the deployed functions work, and what they last found.',
    '0 nothing is known to need attention; 1 a key is blocked or failed, a function or source is not ready, or sweeps fail or are missing; 2 error',
  )
    .addOption(output())
    .action(async (_, self: Command) => exitWith(await status(self.optsWithGlobals())));

  addCommand(
    program,
    'exporter',
    'Serve what `status` shows as Prometheus metrics, on HOST and PORT. It only reads.',
    '0 after SIGTERM; 2 bad setting',
  )
    .option('--interval <seconds>', 'how long to wait between two readings of the cluster', intervalSeconds, 30)
    .action((_, self: Command) => exporter(self.optsWithGlobals()));

  addCommand(
    program,
    'cleanup',
    'After an uninstall: lift our own pauses, and remove our own annotations and condition.',
    '0 done; 1 blocked; 2 failure',
  )
    .option('--dry-run', 'show what it would write, and write nothing')
    .addOption(output())
    .action(async (_, self: Command) => exitWith(await cleanup(self.optsWithGlobals())));

  addCommand(
    program,
    'serve',
    'Run one function over HTTP. This is what the image runs.',
    '0 after SIGTERM; 2 bad setting',
  )
    .argument('<function>', FUNCTION)
    .action((name: string, _, self: Command) => serve(name, self.optsWithGlobals()));
}
