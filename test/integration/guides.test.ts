import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { select } from '../../cli/rule-runs/selection.ts';
import { addGateCommands } from '../../cli/usage/gates.ts';
import { addInstallingCommands } from '../../cli/usage/installing.ts';
import { addLearningCommands } from '../../cli/usage/learning.ts';
import { addLookingCommands } from '../../cli/usage/looking.ts';
import { addOperatingCommands } from '../../cli/usage/operating.ts';
import { createProgram } from '../../cli/usage/program.ts';
import { findBinaries } from '../../sandbox/binaries.ts';
import { packageRoot } from '../../sandbox/package-files.ts';
import { pagesWithExamples, withRealOutput } from '../../scripts/pages.ts';
import { PICTURE, picture } from '../../scripts/picture.ts';
import * as annotations from '../../shared/annotations.ts';
import { poolwarden } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { codeBlocks } from '../support/manual.ts';
import { callsOf } from '../support/shell-calls.ts';

const root = packageRoot();
const read = (path) => readFileSync(join(root, path), 'utf8');
const product = JSON.parse(read('package.json'));
const { kubectl } = await findBinaries(process.env, console.log);
const STALE = 'Run `npm run generate`, and check that the text around the change is still true';

/** For each program that a page may name: throws unless the words are a real command with real flags. Runs nothing. */
const parsers = {
  poolwarden(words) {
    const program = createProgram().configureOutput({ writeErr() {} });
    for (const add of [
      addLookingCommands,
      addGateCommands,
      addInstallingCommands,
      addOperatingCommands,
      addLearningCommands,
    ])
      add(program);
    for (const command of program.commands.flatMap((each) => (each.commands.length > 0 ? each.commands : each))) {
      command.action(() => {
        if (['plan', 'run', 'retry'].includes(command.name()))
          select(command.args[0], command.args[1], { command: command.name() });
      });
    }
    program.parse(words, { from: 'user' });
  },
  // The sandbox has kubectl, which has the same commands without `adm`. With --help it only parses its flags.
  oc(words) {
    const options = { env: { HOME: '/nonexistent' }, stdio: 'pipe', encoding: 'utf8' };
    const own = words[0] === 'adm' ? words.slice(1) : words;
    const command = own.slice(0, own[0] === 'config' ? 2 : 1).join(' ');
    expect(execFileSync(kubectl, [...own, '--help'], options)).toContain(`Usage:\n  kubectl ${command}`);
    if (words.includes('-p')) JSON.parse(words[words.indexOf('-p') + 1]);
  },
  npm: ([command, script]) =>
    expect([...Object.keys(product.scripts), 'link']).toContain(command === 'run' ? script : command),
  git: ([command]) => expect(['fetch', 'merge', 'worktree']).toContain(command),
  gh: (words) => expect(words.slice(0, 2)).toEqual(['pr', 'comment']),
  jq: (words) => expect(words).toEqual(['-r', expect.any(String)]),
};

function parseAll(script) {
  // The page with the CI job asks its reader to set this variable.
  const calls = callsOf(`PR_NUMBER=1\n${script}`, Object.keys(parsers), folderWith({}));
  expect(calls).not.toEqual([]);
  for (const [program, ...words] of calls) parsers[program](words);
}

describe.each(pagesWithExamples())('%s', (page) => {
  const text = read(page);

  test('each example exits as the page says, and prints what the page shows', () => {
    expect([...codeBlocks(page, 'console'), ...codeBlocks(page, 'sh')]).not.toEqual([]);
    expect(text, STALE).toBe(withRealOutput(text));
  });

  test('each command that needs a cluster parses', () => {
    for (const block of codeBlocks(page, 'sh')) parseAll(block);
    for (const [, command] of text.matchAll(/`((?:poolwarden|oc) [a-z-]+ [^`]+)`/g)) parseAll(command);
  });

  test('it has no block that these tests pass over', () => {
    // A command's synopsis, with its optional parts in brackets, cannot be run.
    const fences = text.replace(/^```\npoolwarden [a-z-]+ \[.*\n```$/m, '').match(/^ *```.*/gm);
    expect(fences.filter((fence, index) => index % 2 === 0 && !/^```(sh|console)$/.test(fence))).toEqual([]);
  });

  test('it names only annotations that exist', () => {
    const named = text.match(/poolwarden\.dev\/[a-z-]*[a-z]/g) ?? [];
    expect(Object.values(annotations)).toEqual(expect.arrayContaining(named));
  });
});

test('the picture shows what the commands print', () => {
  expect(read('README.md')).toContain(`](${PICTURE})`);
  expect(read(PICTURE), STALE).toBe(picture());
  expect(read(PICTURE)).toMatch(/fill="#\w+"[^>]*>stalled</);
});

test.each([
  'poolwarden pool',
  'poolwarden pools --minutes 5',
  'poolwarden pools --fail-on restart',
  'poolwarden plan latency',
  'for c in $(oc config get-contexts -o name); do poolwarden plan --all-contexts; done',
  'oc pach machineconfigpool worker',
  'oc config get-context',
  'oc patch machineconfigpool worker --kind merge',
  `oc patch machineconfigpool worker -p '{"spec":'`,
  'npm run biuld',
  'poolwarden pools | unknown-program',
])('the wrong command `%s` would be found', (script) => {
  expect(() => parseAll(script)).toThrow();
});

test('stale output is replaced, and an unexpected exit code is an error', () => {
  const block = (body) => `\`\`\`console\n${body}\n\`\`\`\n`;
  expect(withRealOutput(block('$ poolwarden --version\nold'))).toBe(
    block(`$ poolwarden --version\n${product.version}`),
  );
  expect(() => withRealOutput(block('$ poolwarden --version # exits 1'))).toThrow('exits 0, not 1');
});

// Generating accepts any new output, so the facts that the guides' prose relies on are stated here.
describe('the example files', () => {
  const answer = async (words, ...files) => {
    const flags = files.flatMap((name) => ['-f', join(root, 'docs/examples/guides', `${name}.yaml`)]);
    return (await poolwarden([...words, ...flags, '-o', 'json'])).json;
  };

  test('have a paused pool with a reboot pending, and one that a cordoned node stalls', async () => {
    expect((await answer(['pools'], 'busy')).pools).toMatchObject([
      { name: 'cnf', state: 'paused', forecast: { reboot: true } },
      { name: 'master', state: 'updated' },
      { name: 'worker', state: 'stalled', nodes: { left: 2 }, blockers: [{ reason: 'NoCapacity' }] },
    ]);
  });

  test.each([
    ['rte-config', ['busy', 'numa'], 'ConfigDrifted'],
    ['latency-profile', ['latency-stale'], 'NeedsConsent'],
    ['latency-profile', ['latency-repaired'], 'PoolRolling'],
  ])('make %s report, for %j, the reason %s', async (rule, files, reason) => {
    expect((await answer(['plan', rule], ...files)).results).toMatchObject([{ reason }]);
  });
});

test.each(['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md'])('%s ships, with every file that it links to', (page) => {
  const linked = [...read(page).matchAll(/\]\((?!http)([^)#]+)/g)].map(([, file]) => join(dirname(page), file));
  const shipped = ['README.md', 'LICENSE', ...product.files];
  const isShipped = (file) => existsSync(join(root, file)) && shipped.includes(file.split('/')[0]);
  expect([page, ...linked].filter((file) => !isShipped(file))).toEqual([]);
});
