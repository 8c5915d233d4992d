import type { Command } from 'commander';
import { overrideWindow, setWindow } from '../commands/window.ts';
import { openingTime, output } from './options.ts';
import { addCommand, ERROR, exitWith, RUN_EXIT_CODES } from './program.ts';

const POOL = 'the name of the pool';

export function addWindowCommands(program: Command): void {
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
    .addOption(output())
    .action(async (name: string, options: { for: number }, self: Command) =>
      exitWith(await overrideWindow(name, options.for, self.optsWithGlobals())),
    );

  addCommand(window, 'close', 'Take back `window open`. A regular opening stays open.', RUN_EXIT_CODES)
    .argument('<pool>', POOL)
    .addOption(output())
    .action(async (name: string, _, self: Command) =>
      exitWith(await overrideWindow(name, null, self.optsWithGlobals())),
    );
}
