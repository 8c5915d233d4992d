import { distinct } from '../../shared/data.ts';
import type { CommonOptions } from '../connect.ts';
import { type Explanation, explanationsOf, readExplanations, reasonsOf } from '../explain/explanations.ts';
import { colours, printJson } from '../output/terminal.ts';
import { wrap } from '../output/text.ts';

export function explain(reason: string | undefined, { output }: CommonOptions): void {
  const all = readExplanations();
  const reasons = reason === undefined ? all : explanationsOf(reason, all);
  if (output === 'json') printJson({ reasons });
  else console.log(reason === undefined ? listOf(all) : paragraphsOf(reasons).join('\n\n'));
}

/** Rules that share a definition share a paragraph. */
function paragraphsOf(explanations: Explanation[]): string[] {
  const rulesThatShare = ({ manual, outcome }: Explanation): string[] =>
    explanations
      .filter((other) => other.manual === manual && other.outcome === outcome)
      .flatMap(({ rule }) => rule ?? []);
  return distinct(explanations.map((each) => paragraphOf(each, rulesThatShare(each))));
}

function paragraphOf({ reason, outcome, meaning, title, manual, links }: Explanation, rules: string[]): string {
  const noun = rules.length === 1 ? 'rule' : 'rules';
  const place = rules.length > 0 ? `in the ${noun} ${rules.join(', ')}` : `on the page "${title}"`;
  return [
    `${colours.bold(reason)}${outcome ? ` (${outcome})` : ''}, ${place}`,
    wrap(meaning, '  '),
    colours.dim(`  Manual: ${distinct([manual, ...links]).join(', ')}`),
  ].join('\n');
}

function listOf(all: Explanation[]): string {
  const width = Math.max(...all.map(({ reason }) => reason.length));
  const row = (reason: string, places: string): string => `${reason.padEnd(width)}  ${places}`;
  const placeOf = ({ rule, manual }: Explanation): string => rule ?? manual.replace(/#.*/, '');
  return [
    colours.bold(row('REASON', 'RULE OR PAGE')),
    ...reasonsOf(all).map((reason) => row(reason, distinct(explanationsOf(reason, all).map(placeOf)).join(', '))),
    '',
    'To read about one: poolwarden explain <reason>',
  ].join('\n');
}
