import type { Command, Option } from 'commander';
import { type Line, readLine, splitFlag } from './line.ts';

export interface Candidate {
  word: string;
  description?: string;
}

/** `files` leaves it to the shell to offer file names. */
type Offer = Candidate[] | 'files';

/**
 * Where the completions of a value come from. The key is a flag, or a placeholder such as `path` in `--base <path>`.
 */
export type ValueSources = Record<string, (line: Line) => Offer>;

/** The completions for the last word, which is the one being typed and may be empty. */
export function candidatesFor(program: Command, words: string[], sources: ValueSources): Offer {
  const typed = words.at(-1) ?? '';
  const line = readLine(program, words.slice(0, -1));

  function valuesOf(names: string[], choices: string[] | undefined): Offer {
    if (choices) return choices.map((word) => ({ word }));
    const offers = names.map((name) => sources[name]?.(line) ?? []);
    return offers.includes('files') ? 'files' : offers.filter((offer) => offer !== 'files').flat();
  }
  const valuesOfOption = ({ flags, long = '', argChoices }: Option): Offer =>
    valuesOf([long, /[<[]([\w-]+)/.exec(flags)?.[1] ?? ''], argChoices);

  if (line.awaiting) return beginningWith(typed, valuesOfOption(line.awaiting));
  if (typed.startsWith('-')) {
    const { option, value } = splitFlag(typed, line.options);
    if (value !== undefined) return option ? beginningWith(value, valuesOfOption(option)) : [];
    return line.options.flatMap(flagsOf).filter(({ word }) => word.startsWith(typed));
  }
  const { command, position } = line;
  if (command.commands.length > 0) {
    const wantsCommand = position === 0 || (position === 1 && words.at(-2) === 'help');
    const commands = wantsCommand ? command.createHelp().visibleCommands(command) : [];
    return beginningWith(
      typed,
      commands.map((each) => ({ word: each.name(), description: each.description() })),
    );
  }
  const argument = command.registeredArguments.find(({ variadic }, index) => variadic || index === position);
  return argument ? beginningWith(typed, valuesOf(argument.name().split('|'), argument.argChoices)) : [];
}

function flagsOf({ long, short, description }: Option): Candidate[] {
  return [long, short].flatMap((word) => (word ? [{ word, description }] : []));
}

function beginningWith(typed: string, offer: Offer): Offer {
  return offer === 'files' ? offer : offer.filter(({ word }) => word.toLowerCase().startsWith(typed.toLowerCase()));
}
