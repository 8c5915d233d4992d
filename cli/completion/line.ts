import type { Command, Option } from 'commander';

/** What is known from the words before the cursor. */
export interface Line {
  command: Command;
  /** The command's own options and the global ones. After `--` there are none. */
  options: Option[];
  /** How many arguments the command has been given. */
  position: number;
  /** The option whose value comes next. */
  awaiting?: Option;
  /** The values given so far, by the long flag. */
  values: Map<string | undefined, string>;
}

export function readLine(program: Command, words: string[]): Line {
  const line: Line = { command: program, options: optionsOf(program), position: 0, values: new Map() };
  for (const word of words) {
    if (line.awaiting) {
      line.values.set(line.awaiting.long, word);
      line.awaiting = undefined;
    } else if (word === '--') {
      line.options = [];
    } else if (/^-./.test(word) && line.options.length > 0) {
      readFlag(line, word);
    } else {
      const chosen = line.position === 0 && line.command.commands.find((command) => command.name() === word);
      if (chosen) Object.assign(line, { command: chosen, options: optionsOf(chosen) });
      else line.position++;
    }
  }
  return line;
}

function readFlag(line: Line, word: string): void {
  const { option, value } = splitFlag(word, line.options);
  if (option?.required && value === undefined) line.awaiting = option;
  if (option && value !== undefined) line.values.set(option.long, value);
}

/** Splits a word such as `--output` or `--output=json` into its option and its value. */
export function splitFlag(word: string, options: Option[]): { option?: Option; value?: string } {
  const [, flag, value] = /^([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
  return { option: options.find(({ long, short }) => flag === long || flag === short), value };
}

function optionsOf(command: Command): Option[] {
  const help = command.createHelp();
  return [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
}
