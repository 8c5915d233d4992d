import { filesOf, type IgnitionConfig, unitsOf } from './ignition-schema.ts';
import type { RenderProblem } from './problem.ts';
import { readIgnition } from './read-ignition.ts';
import type { ReleaseRules } from './release-rules.ts';
import type { ConfigSpec, SourceConfig } from './source-config.ts';

const MOST_BYTES = 1_572_864;
const UNIT_FOLDER = '/etc/systemd/system';

export type RenderedSpec = ConfigSpec & { config: IgnitionConfig };

export function lastToWrite(path: string, sources: SourceConfig[]): SourceConfig | undefined {
  return sources.findLast((source) => filesOf(readIgnition(source).config).some((file) => file.path === path));
}

/** What the operator refuses in the merged config, although each source is valid. */
export function problemsOfResult(spec: RenderedSpec, sources: SourceConfig[], rules: ReleaseRules): RenderProblem[] {
  const problems: RenderProblem[] = [];
  const unitPaths = pathsOfUnits(spec.config);
  for (const { path, contents, overwrite } of filesOf(spec.config)) {
    const add = (field: string, problem: string, cure: string): void =>
      void problems.push({ config: lastToWrite(path, sources), field, problem, cure });
    if (overwrite && contents?.source === undefined)
      add(`contents.source of ${path}`, 'is missing', 'For an empty file, write "data:," as the source.');
    if (unitPaths.has(path))
      add(
        `the path ${path}`,
        'is listed as a file, and is also written by a unit or a drop-in',
        "Remove the file's entry, and put its text under spec.config.systemd.units.",
      );
  }
  if (spec.kernelType !== 'default' && spec.extensions.includes('kernel-devel')) {
    problems.push({
      config: sources.findLast((source) => source.spec.extensions.includes('kernel-devel')),
      field: 'spec.extensions',
      problem: `has kernel-devel, which does not work with the kernel type ${spec.kernelType}`,
      cure: 'Remove the extension, or use the default kernel.',
    });
  }
  const bytes = rules.checksSize ? Buffer.byteLength(JSON.stringify(spec)) : 0;
  if (bytes > MOST_BYTES) {
    const problem = `has ${bytes} bytes, and the limit is ${MOST_BYTES}`;
    problems.push({ field: 'spec', problem, cure: 'Compress large files with gzip, or put them in an image.' });
  }
  return problems;
}

function pathsOfUnits(config: IgnitionConfig): Set<string> {
  return new Set(
    unitsOf(config).flatMap(({ name, contents, dropins }) => [
      ...(contents ? [`${UNIT_FOLDER}/${name}`] : []),
      ...(dropins ?? []).filter((dropIn) => dropIn.contents).map((dropIn) => `${UNIT_FOLDER}/${name}.d/${dropIn.name}`),
    ]),
  );
}
