import { leavesOf } from '../../data.ts';
import { generatorOf, type MachineConfig } from '../../openshift/machine-configs.ts';
import { SIZE_STEP, TOKEN } from '../../openshift/snapshot.ts';
import { clip } from '../../text.ts';
import { type FileFlaw, invalidFiles } from '../config-flaws.ts';
import { differences } from '../differences.ts';
import { filesOf, type IgnitionConfig, unitsOf } from './ignition-schema.ts';
import { readIgnition, versionFaults } from './read-ignition.ts';
import type { ReleaseRules } from './release-rules.ts';
import { type ConfigSpec, type Fault, hasIgnition, type RenderProblem, type SourceConfig } from './source-config.ts';

/** What the operator refuses in one MachineConfig, before it merges any. */
export function problemsOfSource(config: SourceConfig, rules: ReleaseRules): RenderProblem[] {
  return [
    ...versionFaults(config, rules),
    ...readIgnition(config).faults,
    ...kernelTypeFaults(config, rules),
    ...extensionFaults(config, rules),
    ...generatorFaults(config, rules),
  ].map((fault) => ({ ...fault, config }));
}

function kernelTypeFaults({ spec: { kernelType } }: SourceConfig, { kernelTypes }: ReleaseRules): Fault[] {
  if (!kernelType || kernelTypes.includes(kernelType)) return [];
  const problem = `is ${clip(kernelType, 60)}, which this OpenShift release does not know`;
  return [{ field: 'spec.kernelType', problem, cure: `Use one of ${kernelTypes.join(', ')}.` }];
}

export function unknownExtensions({ spec }: SourceConfig, { extensions }: ReleaseRules): string[] {
  return spec.extensions.filter((name) => !extensions.includes(name));
}

function extensionFaults(config: SourceConfig, rules: ReleaseRules): Fault[] {
  const isChecked = rules.checksWhatItRenders && (hasIgnition(config) || !rules.checksExtensionsOnlyWithIgnition);
  return (isChecked ? unknownExtensions(config, rules) : []).map((name) => ({
    field: 'spec.extensions',
    problem: `has ${clip(name, 60)}, which this OpenShift release does not know`,
    cure: `Use only ${rules.extensions.join(', ')}.`,
  }));
}

function generatorFaults(config: SourceConfig, { operatorVersion }: ReleaseRules): Fault[] {
  const version = generatorOf(config);
  if (!version || version === operatorVersion) return [];
  return [
    {
      field: 'the annotation generated-by-controller-version',
      problem: "does not match the version of the Machine Config Operator that last rendered the pool's config",
      cure: 'If you wrote this MachineConfig, remove the annotation. During an upgrade, wait until the pool has its new rendered config.',
      isUncertain: !operatorVersion,
    },
  ];
}

const MOST_BYTES = 1_572_864;
const FAULTS: Record<FileFlaw, (path: string) => Fault> = {
  'no contents': (path) => ({
    field: `contents.source of ${path}`,
    problem: 'is missing',
    cure: 'For an empty file, write "data:," as the source.',
  }),
  'also written by a unit': (path) => ({
    field: `the path ${path}`,
    problem: 'is listed as a file, and is also written by a unit or a drop-in',
    cure: "Remove the file's entry, and put its text under spec.config.systemd.units.",
  }),
  'owner by both id and name': (path) => ({
    field: `the user or group of ${path}`,
    problem: 'gets an id from one MachineConfig and a name from another',
    cure: 'Name the owner in the same way in both.',
  }),
};

export type RenderedSpec = ConfigSpec & { config: IgnitionConfig };

export function lastToWrite(path: string, sources: SourceConfig[]): SourceConfig | undefined {
  return sources.findLast((source) => filesOf(readIgnition(source).config).some((file) => file.path === path));
}

/** What the operator refuses in the merged config, although each source is valid. */
export function problemsOfResult(spec: RenderedSpec, sources: SourceConfig[], rules: ReleaseRules): RenderProblem[] {
  const invalid = rules.checksWhatItRenders ? invalidFiles(filesOf(spec.config), unitsOf(spec.config)) : [];
  const problems: RenderProblem[] = invalid.map(({ path, flaw }) => ({
    config: lastToWrite(path, sources),
    ...FAULTS[flaw](path),
  }));
  if (spec.kernelType !== 'default' && spec.extensions.includes('kernel-devel')) {
    problems.push({
      config: sources.findLast((source) => source.spec.extensions.includes('kernel-devel')),
      field: 'spec.extensions',
      problem: `has kernel-devel, which does not work with the kernel type ${spec.kernelType}`,
      cure: 'Remove the extension, or use the default kernel.',
    });
  }
  const { least, most } = rules.checksSize ? sizeOf(spec) : { least: 0, most: 0 };
  if (most > MOST_BYTES) {
    const problem = `has ${least === most ? most : `${least} to ${most}`} bytes, and the limit is ${MOST_BYTES}`;
    const cure = 'Compress large files with gzip, or put them in an image.';
    problems.push({ field: 'spec', problem, cure, isUncertain: least <= MOST_BYTES });
  }
  return problems;
}

/** In a snapshot, a token counts as the text that it stands for, whose length is rounded up. */
function sizeOf(spec: RenderedSpec): { least: number; most: number } {
  let [hidden, rounding] = [0, 0];
  const json = JSON.stringify(spec, (_, value: unknown) => {
    const [, , , measure, size] = (typeof value === 'string' && TOKEN.exec(value.slice(0, 200))) || [];
    hidden += Number(size ?? 0);
    if (measure === 'upTo') rounding += SIZE_STEP - 1;
    return size ? '' : value;
  });
  const most = Buffer.byteLength(json) + hidden;
  return { least: most - rounding, most };
}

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
