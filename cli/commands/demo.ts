import { constants } from 'node:os';
import { join } from 'node:path';
import { functionNames } from '../../functions/index.ts';
import { type Binaries, findBinaries } from '../../sandbox/binaries.ts';
import { minimalCrds } from '../../sandbox/crds.ts';
import { canaryStory } from '../../sandbox/demo/canary-story.ts';
import { latencyStory } from '../../sandbox/demo/latency-story.ts';
import { exporterStory, statusStory } from '../../sandbox/demo/numa-stories.ts';
import { rolloutStory, stalledStory } from '../../sandbox/demo/pool-stories.ts';
import { Rehearsal } from '../../sandbox/demo/rehearsal.ts';
import { poolwarden, Stage, type Story } from '../../sandbox/demo/stage.ts';
import { upgradeStory } from '../../sandbox/demo/upgrade-story.ts';
import { windowStory } from '../../sandbox/demo/window-story.ts';
import { launcher, packageRoot } from '../../sandbox/package-files.ts';
import { Sandbox } from '../../sandbox/sandbox.ts';
import { counted, shellWord } from '../../shared/text.ts';
import { audienceFor, printLegend } from '../output/demo.ts';
import { colours } from '../output/terminal.ts';

const STORIES: Story[] = [
  canaryStory,
  upgradeStory,
  exporterStory,
  statusStory,
  latencyStory,
  rolloutStory,
  windowStory,
  stalledStory,
];

const WHAT_IF = [
  'what-if',
  'docs/examples/after',
  '--base',
  'docs/examples/before',
  '-f',
  'docs/examples/cluster.yaml',
];

export async function demo({ keep, verbose = false }: { keep?: boolean; verbose?: boolean }): Promise<void> {
  // However this process ends, the sandbox's guards end its processes and remove its folder.
  let stop = (signal: NodeJS.Signals): void => process.exit(128 + constants.signals[signal]);
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => stop(signal));

  const binaries = await findBinaries(process.env, console.log);
  console.log('Starting a real etcd and kube-apiserver on loopback...');
  await onStage(binaries, verbose, tellStories);
  if (!keep) return;

  console.log('\nStarting a fresh cluster for your rehearsal...');
  await onStage(binaries, true, async (stage) => {
    const rehearsal = new Rehearsal(stage);
    await stage.prepare(() => rehearsal.prepare());
    const stopping = new AbortController();
    stop = () => stopping.abort();
    await printHowToConnect(stage);
    await rehearsal.runUntil(stopping.signal);
  });
}

async function onStage(binaries: Binaries, verbose: boolean, use: (stage: Stage) => Promise<void>): Promise<void> {
  const sandbox = await Sandbox.start(binaries, minimalCrds);
  const stage = new Stage(sandbox, audienceFor(verbose));
  try {
    await sandbox.install('hosted', 'numa');
    for (const name of functionNames) await stage.start(name);
    await use(stage);
  } finally {
    stage.stop();
    await sandbox.stop();
  }
}

async function tellStories(stage: Stage): Promise<void> {
  const { isVerbose } = stage.audience;
  console.log(`Started ${counted(functionNames.length, 'function')}, each under its own role.`);
  console.log("Small stand-in programs imitate Knative and OpenShift's operators.");
  if (isVerbose) printLegend();
  for (const [index, story] of STORIES.entries()) await stage.perform(story, `${index + 1}/${STORIES.length}`);
  const more = isVerbose ? '' : ' For the reasons and the messages, add --verbose.';
  console.log(`\n${colours.green('Every check passed.')}${more}`);
  console.log(`\n${colours.bold('Before you merge a change, ask what it costs:')} poolwarden ${WHAT_IF.join(' ')}\n`);
  console.log((await poolwarden(stage, ...WHAT_IF)).trimEnd());
}

async function printHowToConnect({ sandbox, functions }: Stage): Promise<void> {
  const quoted = (path: string): string => (/^[\w./-]+$/.test(path) ? path : shellWord(path));
  const example = (name: string): string => quoted(join(packageRoot(), `docs/examples/guides/${name}.yaml`));
  const urls = [...functions.values()].map(({ name, url }) => `  ${name.padEnd(16)}${url}`);
  console.log(`
The sandbox stays up until Ctrl-C. The functions listen on:
${urls.join('\n')}

To call a function by hand:
  TOKEN=${await sandbox.retryToken()}
  curl -H "Authorization: Bearer $TOKEN" -d '{"dryRun": true}' ${functions.get('mcd-pod')?.url}/retry

To use the commands, paste these into another terminal:
  export KUBECONFIG=${quoted(sandbox.kubeconfig)}
  alias oc=${shellWord(quoted(sandbox.binaries.kubectl))} poolwarden=${shellWord(`node ${quoted(launcher())}`)}

The pools are master, worker, cnf and lab. Stand-ins render each MachineConfig that you apply, and update a node
in about three seconds. Try a window, a stop or a canary with one of these changes:
  oc apply -f ${example('more-hugepages')}   # reboots pool cnf
  oc apply -f ${example('breaks-nodes')}   # breaks the nodes of worker, cnf and lab
`);
}
