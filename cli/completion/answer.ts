import { homedir } from 'node:os';
import type { Command, Option } from 'commander';
import { functionNames, rules } from '../../functions/index.ts';
import { loadKubeconfig } from '../../shared/cluster/connection/kubeconfig.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { printable } from '../../shared/text.ts';
import { readExplanations, reasonsOf } from '../explain/explanations.ts';

const asCandidates = (words: string[]): Candidate[] => words.map((word) => ({ word }));

/** None of them asks a cluster, so that Tab never hangs and never starts a login. */
const SOURCES: ValueSources = {
  file: () => 'files',
  path: () => 'files',
  function: () => functionNames.map((word) => ({ word, description: 'a function' })),
  rule: () => rules.map(({ name }) => ({ word: name, description: 'a rule' })),
  reason: () => asCandidates(reasonsOf(readExplanations())),
  '--context': (line) => asCandidates(contextsFor(line)),
};

/**
 * Answers a shell in the format that kubectl expects of a plugin: a line for each word, with its description after a
 * tab, and then `:0` if file names are wanted or `:4` if they are not.
 */
export function answerShell(program: Command, words: string[]): string {
  const offer = candidatesFor(program, words, SOURCES);
  if (offer === 'files') return ':0';
  const lines = offer
    // The name of a context may hold anything.
    .filter(({ word }) => word && printable(word) === word)
    .map(({ word, description }) => (description ? `${word}\t${printable(description)}` : word));
  return [...lines, ':4'].join('\n');
}

function contextsFor({ values }: Line): string[] {
  // The shell has not expanded the line yet.
  const kubeconfig = values.get('--kubeconfig')?.replace(/^(~|\$HOME)(?=\/)/, () => homedir());
  try {
    return loadKubeconfig(kubeconfig, process.env).contextNames;
  } catch (error) {
    // The command will say what is wrong with the kubeconfig, when it is run.
    if (error instanceof PoolwardenError) return [];
    throw error;
  }
}

interface Candidate {
  word: string;
  description?: string;
}

/** `files` leaves it to the shell to offer file names. */
type Offer = Candidate[] | 'files';

/**
 * Where the completions of a value come from. The key is a flag, or a placeholder such as `path` in `--base <path>`.
 */
type ValueSources = Record<string, (line: Line) => Offer>;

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

/** What is known from the words before the cursor. */
interface Line {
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

function readLine(program: Command, words: string[]): Line {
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
function splitFlag(word: string, options: Option[]): { option?: Option; value?: string } {
  const [, flag, value] = /^([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
  return { option: options.find(({ long, short }) => flag === long || flag === short), value };
}

function optionsOf(command: Command): Option[] {
  const help = command.createHelp();
  return [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
}
