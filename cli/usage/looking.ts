import type { Command } from 'commander';
import { plan } from '../commands/plan.ts';
import { pools } from '../commands/pools.ts';
import { select } from '../commands/selection.ts';
import { whatIf } from '../commands/what-if.ts';
import { FUNCTION_OR_RULE, failOn, files, minutes, NAME, output, repeated } from './options.ts';
import { addCommand, exitWith } from './program.ts';

/** The commands that read a cluster or a dump, and write nothing. */
export function addLookingCommands(program: Command): void {
  addCommand(
    program,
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

  addCommand(
    program,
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

  addCommand(
    program,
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
}
