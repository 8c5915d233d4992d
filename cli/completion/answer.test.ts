import { Command, Option } from 'commander';
import { expect, test } from 'vitest';
import { candidatesFor } from './answer.ts';

const program = new Command('tool').option('--home <town>').configureHelp({ showGlobalOptions: true });
program
  .command('paint')
  .argument('[fruit|town]')
  .argument('[name]')
  .option('--wet')
  .addOption(new Option('--secret').hideHelp())
  .addOption(new Option('-c, --colour <colour>').choices(['red', 'green']));
program.command('pack').argument('[path...]');
program.command('private', { hidden: true });

const sources = {
  fruit: () => [{ word: 'Plum' }],
  town: ({ values }) => [{ word: values.get('--home') ?? 'Oslo' }],
  path: () => 'files',
};

test.each([
  ['', ['paint', 'pack', 'help']],
  ['pai', ['paint']],
  ['help pac', ['pack']],
  ['typo ', []],
  ['--home ', ['Oslo']],
  ['--home pack pai', ['paint']],
  ['paint ', ['Plum', 'Oslo']],
  ['paint pl', ['Plum']],
  ['paint --wet -c red ', ['Plum', 'Oslo']],
  ['paint --home Rome ', ['Plum', 'Rome']],
  ['--home=Rome paint ', ['Plum', 'Rome']],
  ['paint Plum ', []],
  ['paint --', ['--wet', '--colour', '--help', '--home']],
  ['paint -c ', ['red', 'green']],
  ['paint --colour=g', ['green']],
  ['paint --typo=', []],
  ['paint -- --', []],
  ['pack a - ', 'files'],
])('after "tool %s" come %j', (line, expected) => {
  const offer = candidatesFor(program, line.split(' '), sources);
  expect(offer === 'files' ? offer : offer.map(({ word }) => word)).toEqual(expected);
});
