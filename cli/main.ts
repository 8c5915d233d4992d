import { CommanderError } from 'commander';
import { PoolwardenError } from '../shared/errors.ts';
import { printable } from '../shared/text.ts';
import { addLearningCommands } from './usage/learning.ts';
import { addLookingCommands } from './usage/looking.ts';
import { addOperatingCommands } from './usage/operating.ts';
import { createProgram, exitWith } from './usage/program.ts';

const program = createProgram();
addLookingCommands(program);
addOperatingCommands(program);
addLearningCommands(program);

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
