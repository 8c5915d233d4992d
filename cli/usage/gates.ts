import { type Command, Option } from 'commander';
import { clip, printable } from '../../shared/text.ts';
import { resume, stop } from '../commands/stop.ts';
import { closeWindow, freeze, listWindows, openWindow, removeWindow, setWindow } from '../commands/window.ts';
import { addCommand, ERROR, exitWith, openingTime, output } from './program.ts';

const POOLS = 'the names of the pools';
const DRY_RUN = 'say which nodes would start, and change nothing';

export function addGateCommands(program: Command): void {
  addStopCommands(program);
  addWindowCommands(program);
}

const WINDOW_EXIT_CODES = {
  0: 'Every pool was changed.',
  1: 'A pool was changed, but its window cannot work yet. A warning says why.',
  2: 'At least one pool was not changed.',
};

function addWindowCommands(program: Command): void {
  const window = program
    .command('window')
    .description("List, set, freeze, open, close or remove the pools' maintenance windows.");
  const add = (name: string, description: string, all: string): Command =>
    addCommand(window, name, description, WINDOW_EXIT_CODES).option('--all', all).addOption(output());
  const EVERY_POOL = 'every pool that is not of the control plane';
  const WITH_WINDOW = 'every pool that has a window or a freeze';

  addCommand(
    window,
    'list',
    'Show the window, the freeze and the canary of each pool, and what waits. It writes nothing.',
    {
      0: 'Every cluster was read.',
      2: ERROR,
    },
  )
    .option('--all-contexts', 'ask every context in the kubeconfig')
    .addOption(output())
    .action(async (_, self: Command) => exitWith(await listWindows(self.optsWithGlobals())));

  add('set', 'Check a window, put it on a pool, and print its next three openings.', EVERY_POOL)
    .usage('[options] <pool>|--all <window>')
    .argument(
      '<words...>',
      "the pool, and then when nodes may start to drain and reboot, such as 'Sat 22:00-04:00 Europe/Berlin'",
    )
    .option('--dry-run', DRY_RUN)
    .action(async (words: string[], _, self: Command) => exitWith(await setWindow(words, self.optsWithGlobals())));

  add('freeze', 'Add days on which nothing rolls out. The pool needs no window for that.', EVERY_POOL)
    .usage('[options] <pool...>|--all <dates>')
    .argument('<words...>', "the pools, and then the dates, such as 2026-12-20..2027-01-04 or '2027-03-01; 2027-03-08'")
    .option('--dry-run', DRY_RUN)
    .action(async (words: string[], _, self: Command) => exitWith(await freeze(words, self.optsWithGlobals())));

  add('open', 'Open the window now, even during a freeze. A waiting change starts, and may reboot nodes.', WITH_WINDOW)
    .argument('[pool...]', POOLS)
    .requiredOption('--for <time>', 'how long nodes may start, such as 2h', openingTime)
    .addOption(reason())
    .option('--dry-run', DRY_RUN)
    .action(async (names: string[], _, self: Command) => exitWith(await openWindow(names, self.optsWithGlobals())));

  add('close', 'Take back `window open`. A regular opening stays open.', WITH_WINDOW)
    .argument('[pool...]', POOLS)
    .action(async (names: string[], _, self: Command) => exitWith(await closeWindow(names, self.optsWithGlobals())));

  add('remove', 'Remove the window and the freezes. A waiting change starts, and may reboot nodes.', WITH_WINDOW)
    .argument('[pool...]', POOLS)
    .option('--dry-run', DRY_RUN)
    .action(async (names: string[], _, self: Command) => exitWith(await removeWindow(names, self.optsWithGlobals())));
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
