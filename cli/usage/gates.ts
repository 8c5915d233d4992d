import { type Command, Option } from 'commander';
import { clip, printable } from '../../shared/text.ts';
import { resume, stop } from '../commands/stop.ts';
import { closeWindow, openWindow, setWindow } from '../commands/window.ts';
import { addCommand, ERROR, exitWith, openingTime, output, RUN_EXIT_CODES } from './program.ts';

const POOL = 'the name of the pool';
const POOLS = 'the names of the pools';
const DRY_RUN = 'say which nodes would start, and change nothing';

export function addGateCommands(program: Command): void {
  addStopCommands(program);
  addWindowCommands(program);
}

function addWindowCommands(program: Command): void {
  const window = program.command('window').description("Set, open or close a pool's maintenance window.");

  addCommand(window, 'set', 'Check a window, put it on a pool, and print its next three openings.', {
    0: 'The pool has the window.',
    1: 'The pool has the annotation, but the window cannot work yet. A warning says why.',
    2: ERROR,
  })
    .argument('<pool>', POOL)
    .argument('<window...>', "when nodes may start to drain and reboot, such as 'Sat 22:00-04:00 Europe/Berlin'")
    .addOption(output())
    .action(async (name: string, words: string[], _, self: Command) =>
      exitWith(await setWindow(name, words.join(' '), self.optsWithGlobals())),
    );

  addCommand(
    window,
    'open',
    'Open the window now, even during a freeze. A waiting change starts, and may reboot nodes.',
    RUN_EXIT_CODES,
  )
    .argument('<pool>', POOL)
    .requiredOption('--for <time>', 'how long nodes may start, such as 2h', openingTime)
    .addOption(reason())
    .option('--dry-run', DRY_RUN)
    .addOption(output())
    .action(async (name: string, _, self: Command) => exitWith(await openWindow(name, self.optsWithGlobals())));

  addCommand(window, 'close', 'Take back `window open`. A regular opening stays open.', RUN_EXIT_CODES)
    .argument('<pool>', POOL)
    .addOption(output())
    .action(async (name: string, _, self: Command) => exitWith(await closeWindow(name, self.optsWithGlobals())));
}

function addStopCommands(program: Command): void {
  addCommand(program, 'stop', 'Start no more nodes of these pools, until a person resumes them.', {
    0: 'Every pool is stopped.',
    2: 'At least one pool is not stopped. The others are.',
  })
    .argument('[pool...]', POOLS)
    .option('--all', 'stop every pool, the control plane too')
    .addOption(reason())
    .addOption(output())
    .action(async (names: string[], _, self: Command) => exitWith(await stop(names, self.optsWithGlobals())));

  addCommand(program, 'resume', 'End a stop. A waiting change may then start, and reboot nodes.', {
    0: 'None of the pools is stopped any more.',
    2: 'At least one pool is still stopped.',
  })
    .argument('[pool...]', POOLS)
    .option('--all', 'resume every pool that is stopped')
    .option('--skip-soak', 'let the present target wait for no canary and no other pool. Health is still watched')
    .addOption(reason())
    .option('--dry-run', DRY_RUN)
    .addOption(output())
    .action(async (names: string[], _, self: Command) => exitWith(await resume(names, self.optsWithGlobals())));
}

const LONGEST_REASON = 500;

function reason(): Option {
  return new Option('--reason <text>', "why, for the pool's history and its Event").argParser((text) => {
    // A stop must not fail over its reason, so a long one is cut.
    return clip(printable(text.trim()), LONGEST_REASON);
  });
}
