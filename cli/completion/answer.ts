import { homedir } from 'node:os';
import type { Command } from 'commander';
import { functionNames, rules } from '../../functions/index.ts';
import { loadKubeconfig } from '../../shared/cluster/connection/kubeconfig.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { printable } from '../../shared/text.ts';
import { readExplanations, reasonsOf } from '../explain/explanations.ts';
import { type Candidate, candidatesFor, type ValueSources } from './candidates.ts';
import type { Line } from './line.ts';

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
