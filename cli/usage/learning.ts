import type { Command } from 'commander';
import { demo } from '../commands/demo.ts';
import { addCommand } from './program.ts';

/** The commands that help a person to use Poolwarden. They touch no cluster. */
export function addLearningCommands(program: Command): void {
  addCommand(
    program,
    'demo',
    'Watch each rule at work on a local API server. Touches no cluster of yours.',
    '0 every check held; 2 error',
  )
    .option('--keep', 'stay up afterwards, and print how to try things by hand')
    .action((options: { keep?: boolean }) => demo(options));
}
