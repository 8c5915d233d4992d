import { outputOf } from './pages.ts';
import { terminalSvg } from './terminal-svg.ts';

export const PICTURE = 'docs/images/pools-and-what-if.svg';

const COMMANDS = [
  'poolwarden pools -f docs/examples/guides/busy.yaml # exits 1',
  'poolwarden what-if docs/examples/after --base docs/examples/before -f docs/examples/cluster.yaml',
];

/** The README's picture, drawn from what the commands print today. */
export function picture(): string {
  const runs = COMMANDS.map((line) => `$ ${line.replace(/ #.*/, '')}\n${outputOf(line, { inColour: true })}`);
  return terminalSvg('The output of poolwarden pools and poolwarden what-if', runs.join('\n'));
}
