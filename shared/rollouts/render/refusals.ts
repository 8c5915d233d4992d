import { leavesOf } from '../../json-tree.ts';
import type { MachineConfig } from '../../openshift/machine-configs.ts';
import { differences } from '../differences.ts';
import type { RenderProblem } from './problem.ts';
import { readIgnition } from './read-ignition.ts';
import { lastToWrite } from './result-faults.ts';
import type { SourceConfig } from './source-config.ts';

const PROBLEM = 'cannot be changed on a node that is already installed';
const CURES: [RegExp, string][] = [
  [/^fips/, 'FIPS mode is chosen when the cluster is installed. Remove this change from the proposal.'],
  [/^ignition kernelArguments/, 'Put kernel arguments into spec.kernelArguments, which is outside spec.config.'],
  [
    /^storage\.(directories|links)/,
    'Remove this change from the proposal. Use a systemd unit or a tmpfiles.d file to manage the directory or link.',
  ],
  [/^user /, 'Only the user core may be changed, and only its SSH keys and its password.'],
  [/\(append\)$/, 'Remove append, and give the whole file under contents.'],
  [/\(source is not a data URL\)$/, 'Put the contents into the MachineConfig, as a data URL.'],
  [
    /\(marked as gzip, but is not\)$/,
    'Give the file compression: "", because it may otherwise inherit gzip from an earlier MachineConfig.',
  ],
  [/\(gzip, before or after\)$/, 'Use a file without gzip. To get there, combine the edit with a change that reboots.'],
  [/^extension /, "Check the extension's name."],
];

/** `what` is one of the reasons for which a config is unreconcilable. */
export function cureFor(what: string): string {
  return CURES.find(([pattern]) => pattern.test(what))?.[1] ?? 'Take this change out of the proposal.';
}

/** What the operator refuses when it compares a result with the pool's target. */
export function problemsAgainstTarget(
  target: MachineConfig,
  result: MachineConfig,
  sources: SourceConfig[],
): RenderProblem[] {
  return differences(target, result).unreconcilable.map((what) => ({
    config: culpritOf(what, sources),
    field: what,
    problem: PROBLEM,
    cure: cureFor(what),
  }));
}

/** The source that causes a refused change. Undefined if the change is a removal, because that source is gone. */
function culpritOf(what: string, sources: SourceConfig[]): SourceConfig | undefined {
  if (what.startsWith('/')) return lastToWrite(what.replace(/ \(append\)$/, ''), sources);
  const section = what.startsWith('user ') ? 'passwd.users' : what.replace('ignition ', '');
  const sets = (source: SourceConfig): boolean =>
    what === 'fips'
      ? source.spec.fips
      : leavesOf(readIgnition(source).config ?? {}).some(([path]) => path.startsWith(section));
  // For a proposal, only a proposed source can be at fault. Otherwise the section must have a single source.
  const setters = sources.filter(sets);
  if (sources.some(({ origin }) => origin)) return setters.findLast(({ origin }) => origin);
  return setters.length === 1 ? setters[0] : undefined;
}
