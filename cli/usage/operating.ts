import type { Command } from 'commander';
import { cleanup } from '../commands/cleanup.ts';
import { retry } from '../commands/retry.ts';
import { run } from '../commands/run.ts';
import { status } from '../commands/status.ts';
import { functionMeantBy, select } from '../rule-runs/selection.ts';
import {
  addCommand,
  ERROR,
  exitWith,
  FORCE,
  FUNCTION,
  FUNCTION_OR_RULE,
  intervalSeconds,
  NAME,
  output,
  RUN_EXIT_CODES,
} from './program.ts';

const SERVER_EXIT_CODES = {
  0: 'It was stopped with SIGTERM.',
  2: 'It could not start, for example because of a bad setting.',
};
const DRY_RUN = 'show what would be written, and write nothing';

/** The commands that run the rules, or look after an installed Poolwarden. */
export function addOperatingCommands(program: Command): void {
  addCommand(
    program,
    'run',
    'Run the rules once and make their writes, with your own kubeconfig. Nothing has to be installed in the cluster.',
    RUN_EXIT_CODES,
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
    'Make a deployed function run its rules now, through a port-forward to the Knative gateway.',
    RUN_EXIT_CODES,
  )
    .argument('<function|rule>', `a function (${FUNCTION}), or a rule, which calls the whole function that runs it`)
    .argument('[name]', NAME)
    .option('--dry-run', DRY_RUN)
    .option('--force', FORCE)
    .option('--url <url>', 'the URL of the forwarded gateway, or of the function itself', 'http://127.0.0.1:8080')
    .addOption(output())
    .action(async (word: string, name, _, self: Command) => {
      const functionName = functionMeantBy(word);
      exitWith(await retry(functionName, select(functionName, name, { command: 'retry' }), self.optsWithGlobals()));
    });

  addCommand(program, 'status', 'Show whether the deployed functions work, and what they last found.', {
    0: 'Nothing is known to need attention.',
    1: 'A finding is blocked or failed, a function or event source is not ready, or the sweeps (timed checks) fail or are missing.',
    2: ERROR,
  })
    .addOption(output())
    .action(async (_, self: Command) => exitWith(await status(self.optsWithGlobals())));

  addCommand(
    program,
    'exporter',
    'Serve what `status` shows as Prometheus metrics, at the address in the variables HOST and PORT. It writes nothing.',
    SERVER_EXIT_CODES,
  )
    .option('--interval <seconds>', 'how long to wait between two readings of the cluster', intervalSeconds, 30)
    // The HTTP server loads Node's undici, which reserves more memory than `ulimit -v` may allow another command.
    .action(async (_, self: Command) => (await import('../commands/exporter.ts')).exporter(self.optsWithGlobals()));

  addCommand(
    program,
    'cleanup',
    'After an uninstall, unpause the pools that Poolwarden paused, ' +
      "and remove Poolwarden's annotations and status condition. A pool that waits for its window stays paused.",
    RUN_EXIT_CODES,
  )
    .option('--dry-run', DRY_RUN)
    .addOption(output())
    .action(async (_, self: Command) => exitWith(await cleanup(self.optsWithGlobals())));

  addCommand(program, 'serve', 'Run one function over HTTP. This is what the container image runs.', SERVER_EXIT_CODES)
    .argument('<function>', FUNCTION)
    .action(async (name: string, _, self: Command) =>
      (await import('../serve.ts')).serve(name, self.optsWithGlobals()),
    );
}
