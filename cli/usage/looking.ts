import { type Command, Option } from 'commander';
import { history } from '../commands/history.ts';
import { pools } from '../commands/pools.ts';
import { plan } from '../commands/run.ts';
import { snapshot } from '../commands/snapshot.ts';
import { whatIf } from '../commands/what-if.ts';
import { select } from '../rule-runs/selection.ts';
import {
  addCommand,
  ERROR,
  exitWith,
  FUNCTION_OR_RULE,
  failOn,
  files,
  instant,
  minutes,
  NAME,
  output,
  RUN_EXIT_CODES,
  repeated,
  timeAgo,
} from './program.ts';

/** The commands that read a cluster or a dump, and write nothing. */
export function addLookingCommands(program: Command): void {
  addCommand(
    program,
    'pools',
    'Show what each machine config pool will do to its nodes, and why a pool is stuck. It writes nothing.',
    {
      0: 'No pool is stalled.',
      1: 'A pool is stalled, its state is unknown, or the --fail-on condition is met.',
      2: ERROR,
    },
  )
    .argument('[pool]', 'show the details of this pool (default: a table of all pools)')
    .addOption(files().conflicts(['watch', 'allContexts']))
    .option('-w, --watch', 'follow a rollout until it ends or stalls')
    .option('--all-contexts', 'ask every context in the kubeconfig, and list the clusters that need attention')
    .addOption(minutesPerNode())
    .option('--at <time>', 'judge the maintenance windows as of this time, such as 2027-01-09T21:00:00Z', instant)
    .addOption(failOn())
    .addOption(output('markdown'))
    .action(async (name, _, self: Command) => exitWith(await pools(name, self.optsWithGlobals())));

  addCommand(
    program,
    'history',
    'Show when and why nodes updated and rebooted, as the function pool-paused recorded it.',
    {
      0: 'The history was read.',
      2: ERROR,
    },
  )
    .argument('[pool|node]', 'show only this pool or node (default: all pools)')
    .option('--since <time>', 'show only what happened in this time, such as 24h or 7d', timeAgo)
    .addOption(output())
    .action(async (name, _, self: Command) => exitWith(await history(name, self.optsWithGlobals())));

  addCommand(
    program,
    'what-if',
    'Show whether a change would drain or reboot nodes, before you apply it. It writes nothing.',
    {
      0: 'The change can be applied.',
      1: 'The change would fail to render or be refused, or the --fail-on condition is met.',
      2: ERROR,
    },
  )
    .argument(
      '[path...]',
      'the manifests that you want to apply: a YAML or JSON file, a folder, or - for standard input',
    )
    .option(
      '--base <path>',
      'the same manifests before the change. An object that is only there counts as deleted (may be repeated)',
      repeated,
    )
    .addOption(
      new Option(
        '--base-ref <ref>',
        'take the base from Git: the same paths, where the checkout branched off from this ref',
      ).conflicts('base'),
    )
    .option('--delete <Kind/name>', 'an object that the change deletes (may be repeated)', repeated)
    .addOption(files())
    .addOption(minutesPerNode())
    .addOption(failOn('unscheduled'))
    .addOption(output('markdown'))
    .action(async (paths: string[], _, self: Command) => exitWith(await whatIf(paths, self.optsWithGlobals())));

  addCommand(
    program,
    'snapshot',
    'Print what `what-if -f` needs of a cluster, with hashes in place of secrets. It writes nothing.',
    {
      0: 'The snapshot was printed.',
      2: ERROR,
    },
  )
    .addOption(files())
    .action(async (_, self: Command) => exitWith(await snapshot(self.optsWithGlobals())));

  addCommand(program, 'plan', "Show what Poolwarden's rules would write to the cluster, and why. It writes nothing.", {
    0: 'There is nothing to do.',
    1:
      'A write is pending, a person must act (blocked), the files lack an input, a change is not rendered yet, ' +
      'or no rule could be checked.',
    2: RUN_EXIT_CODES[2],
  })
    .argument('[function|rule]', FUNCTION_OR_RULE)
    .argument('[name]', NAME)
    .addOption(files())
    .addOption(output())
    .action(async (functionName, name, { filename }, self: Command) =>
      exitWith(await plan(select(functionName, name, { command: 'plan', files: filename }), self.optsWithGlobals())),
    );
}

function minutesPerNode(): Option {
  return new Option(
    '--minutes-per-node <minutes>',
    'how long one node takes to update, to estimate how long a rollout will take (default: the median of the history)',
  ).argParser(minutes);
}
