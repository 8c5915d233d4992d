import { SIZE_STEP, TOKEN } from '../../openshift/snapshot.ts';
import { type FileFlaw, invalidFiles } from '../invalid-files.ts';
import { filesOf, type IgnitionConfig, unitsOf } from './ignition-schema.ts';
import type { Fault, RenderProblem } from './problem.ts';
import { readIgnition } from './read-ignition.ts';
import type { ReleaseRules } from './release-rules.ts';
import type { ConfigSpec, SourceConfig } from './source-config.ts';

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
