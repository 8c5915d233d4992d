import { CommanderError } from 'commander';
import { PoolwardenError } from '../shared/errors.ts';
import { printable } from '../shared/text.ts';
import { answerShell } from './completion/answer.ts';
import { COMPLETE } from './completion/scripts.ts';
import { addGateCommands } from './usage/gates.ts';
import { addInstallingCommands } from './usage/installing.ts';
import { addLearningCommands } from './usage/learning.ts';
import { addLookingCommands } from './usage/looking.ts';
import { addOperatingCommands } from './usage/operating.ts';
import { createProgram, exitWith } from './usage/program.ts';

const program = createProgram();
addLookingCommands(program);
addGateCommands(program);
addInstallingCommands(program);
addOperatingCommands(program);
addLearningCommands(program);

// A reader such as `head` may leave early. A command that has not finished by then has no good news to give.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  setImmediate(() => process.exit(error.code === 'EPIPE' ? (process.exitCode ?? 2) : 2)),
);

async function main([first, ...words]: string[]): Promise<void> {
  // The line is only half typed, so commander must not parse it.
  if (first === COMPLETE) console.log(answerShell(program, words));
  else await program.parseAsync();
}

main(process.argv.slice(2)).catch((error: unknown) => {
  if (error instanceof CommanderError) return exitWith(error.exitCode === 0 ? 0 : 2);
  if (error instanceof PoolwardenError)
    console.error(`poolwarden: ${error.message.split('\n').map(printable).join('\n')}`);
  else console.error(error);
  exitWith(2);
});
