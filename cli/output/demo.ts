import type { Audience } from '../../sandbox/demo/stage.ts';
import { distinct } from '../../shared/data.ts';
import { describeWrite } from './report.ts';
import { colours, outcomeColour } from './terminal.ts';
import { wrap } from './text.ts';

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
    'This starts one of Poolwarden\'s functions: a change to an object, the regular timer ("sweep"), or a short ' +
      'wait that the function set itself ("look-again"). The next line is the function\'s decision.',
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

const verboseAudience: Audience = {
  isVerbose: true,
  story({ title, rule, problem }, position) {
    console.log(`\n${colours.bold(`${position} ${title}`)}  ${colours.dim(`rule ${rule}`)}`);
    console.log(`${colours.dim(wrap(problem, '  ', process.stdout.columns ?? 110))}\n`);
  },
  line,
  run({ trigger, function: name, outcome, reason, message, writes }) {
    line('event', `${trigger} -> function ${name}`);
    line(outcome, `${reason}: ${message}`);
    for (const write of writes) line('write', describeWrite(write));
  },
  output: (text) => console.log(`\n${text.trimEnd().replace(/^(?=.)/gm, ' '.repeat(GUTTER))}\n`),
};

/** One line for each step. It leaves out what the commands print, and the runs that neither write nor need a person. */
function briefAudience(): Audience {
  let last = '';
  const once: typeof line = (label, text) => {
    if (text !== last) line(label, text);
    last = text;
  };
  return {
    isVerbose: false,
    story: ({ title, rule }, position) =>
      console.log(`\n${colours.bold(`${position} ${title}`)}  ${colours.dim(`rule ${rule}`)}`),
    line: once,
    run({ function: name, outcome, reason, writes }) {
      if (writes.length > 0)
        once('write', `${name}: ${distinct(writes.map(({ verb, kind }) => `${verb} ${kind}`)).join(', ')}`);
      else if (outcome === 'blocked' || outcome === 'failed') once(outcome, `${name}: ${reason}`);
    },
    output: () => {},
  };
}

export const audienceFor = (isVerbose: boolean): Audience => (isVerbose ? verboseAudience : briefAudience());
