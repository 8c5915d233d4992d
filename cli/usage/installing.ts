import { type Command, InvalidArgumentError, Option } from 'commander';
import { NUMA_NAMESPACE } from '../../shared/openshift/numa.ts';
import { install } from '../commands/install.ts';
import { uninstall } from '../commands/uninstall.ts';
import { IMAGE_REFERENCE } from '../install/manifests.ts';
import { addCommand, ERROR, exitWith } from './program.ts';

const DRY_RUN = 'show what would be done, and write nothing';

function imageReference(value: string): string {
  if (IMAGE_REFERENCE.test(value)) return value;
  throw new InvalidArgumentError(
    'It must be like registry.example.com/ops/poolwarden:1.2.3, or end in @sha256: and a digest.',
  );
}

function namespaceName(value: string): string {
  if (NUMA_NAMESPACE.schema.safeParse(value).success) return value;
  throw new InvalidArgumentError('It must be the name of a namespace.');
}

/** The commands that put the functions into a cluster, and take them out. */
export function addInstallingCommands(program: Command): void {
  addCommand(
    program,
    'install',
    'Install the functions, upgrade them, or change their mode. It needs oc, kubectl or kustomize on PATH.',
    {
      0: 'The functions are ready, or were not waited for.',
      1: 'They are installed, but one is not ready.',
      2: ERROR,
    },
  )
    .option(
      '--image <reference>',
      "this release's image (default: the installed one, if that is this release)",
      imageReference,
    )
    .addOption(
      new Option('--observe', 'only report, as a first install does (default: the installed mode)').conflicts(
        'enforce',
      ),
    )
    .option('--enforce', 'make repairs, and enforce maintenance windows')
    .option(
      '--alerts',
      'add the metrics exporter, the alerts and the dashboard, and let alerts stop a canary (default: as installed)',
    )
    .option('--no-alerts', 'remove them')
    .addOption(
      new Option('--cluster <sort>', 'the sort of cluster (default: what the cluster says)').choices([
        'standalone',
        'hosted',
      ]),
    )
    .option(
      '--numa-namespace <name>',
      'where the NUMA Resources Operator runs (default: where it is found)',
      namespaceName,
    )
    .addOption(new Option('--dry-run', DRY_RUN).conflicts('export'))
    .option('--export', 'print the manifests for Git, and write nothing')
    .option('--no-wait', 'do not wait for the functions to become ready')
    .action(async (_, self: Command) => exitWith(await install(self.optsWithGlobals())));

  addCommand(
    program,
    'uninstall',
    'Remove the functions, and run `cleanup`. The namespace and the history stay. A pool that waits for its window stays paused.',
    {
      0: 'Poolwarden was removed.',
      1: 'A pool is left for you to unpause, or you chose not to go on.',
      2: ERROR,
    },
  )
    .option('--dry-run', DRY_RUN)
    .action(async (_, self: Command) => exitWith(await uninstall(self.optsWithGlobals())));
}
