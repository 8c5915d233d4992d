import type { Audience } from '../../sandbox/demo/stage.ts';
import { colours, outcomeColour } from './colours.ts';
import { describeWrite } from './report.ts';
import { wrap } from './wrap.ts';

const GUTTER = 13;
const PAINTS = {
  ...outcomeColour,
  you: colours.magenta,
  'stand-in': colours.magenta,
  event: colours.cyan,
  write: colours.bold,
  checked: colours.green,
};

/** The labels at the start of the demo's lines. */
const LEGEND: [label: keyof typeof PAINTS, meaning: string][] = [
  ['you', 'An administrator does this.'],
  ['stand-in', 'A small program does this, in the place of an OpenShift component.'],
  [
    'event',
    `This starts one of Poolwarden's functions: a change to an object, the regular timer ("sweep"), or a short wait that the function set itself ("look-again"). The next line is the function's decision.`,
  ],
  ['write', 'Poolwarden makes this change in the cluster.'],
  ['checked', 'The demo has read the cluster, and found that this is true.'],
];

function line(label: keyof typeof PAINTS, text: string): void {
  const body = wrap(text, ' '.repeat(GUTTER), process.stdout.columns ?? 110).slice(GUTTER);
  console.log(`  ${PAINTS[label](label.padEnd(GUTTER - 2))}${body}`);
}

export function printLegend(): void {
  console.log(
    '\nEach story shows one problem in OpenShift, and what Poolwarden does about it. How to read the lines:\n',
  );
  for (const [label, meaning] of LEGEND) line(label, meaning);
}

export const terminalAudience: Audience = {
  story({ title, rule, problem }, position) {
    console.log(`\n${colours.bold(`${position} ${title}`)}  ${colours.dim(`rule ${rule}`)}`);
    console.log(`${colours.dim(wrap(problem, '  ', process.stdout.columns ?? 110))}\n`);
  },
  line,
  write: (write) => line('write', describeWrite(write)),
  output: (text) => console.log(`\n${text.trimEnd().replace(/^(?=.)/gm, ' '.repeat(GUTTER))}\n`),
};
