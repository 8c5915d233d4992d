import { decodeText } from '../../data.ts';
import { decodeContents, generatorOf } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { inRelease } from '../../openshift/release-table.ts';
import { clip } from '../../text.ts';
import { type FileEntry, filesOf } from './ignition-schema.ts';
import { lastToWrite } from './refusals.ts';
import type { Operator, Rendering } from './render.ts';
import type { RenderProblem, SourceConfig } from './source-config.ts';

/** What the operator refuses because of the pool's own spec. */
export function problemsOfPool(pool: Pool, sources: SourceConfig[], areAllSeen: boolean): RenderProblem[] {
  if (sources.length === 0 && areAllSeen) {
    const cure =
      "A proposed spec replaces the pool's whole spec, so it must include a selector that matches the pool's MachineConfigs.";
    return [{ field: `spec.machineConfigSelector of pool ${nameOf(pool)}`, problem: 'selects no MachineConfig', cure }];
  }
  return sources
    .filter((config) => pool.spec.osImageStream?.name && config.spec.osImageURL && !generatorOf(config))
    .map((config) => ({
      config,
      field: 'spec.osImageURL',
      problem: `cannot be used together with spec.osImageStream of pool ${nameOf(pool)}`,
      cure: 'Remove one of them.',
    }));
}

const DEFAULT_RUNTIME = /^[ \t]*(?:crio\.runtime\.)?default_runtime[ \t]*=[ \t]*["'](\w+)/m;

/** RHEL 10 has no runc. Of CRI-O's drop-ins, the last by name decides. */
export function problemsOfRuntime(stream: string, { spec, sources }: Rendering, { target }: Operator): RenderProblem[] {
  if (!/-10\b/.test(stream) || inRelease(target, 'refusesRuncOnRhel10') === false) return [];
  const choices = filesOf(spec.config)
    .filter(({ path }) => path.startsWith('/etc/crio/crio.conf.d/'))
    .sort((a, b) => (a.path < b.path ? -1 : 1))
    .map((file) => ({ path: file.path, runtime: runtimeIn(file) }));
  const last = choices.findLast(({ runtime }) => runtime);
  if (last?.runtime !== 'runc') return [];
  return [
    {
      config: lastToWrite(last.path, sources),
      field: `the file ${last.path}`,
      problem: `makes runc the default runtime, which the OS stream ${clip(stream, 60)} does not have`,
      cure: 'Use crun.',
    },
  ];
}

function runtimeIn({ path, contents }: FileEntry): string | undefined {
  try {
    return DEFAULT_RUNTIME.exec(
      decodeText(decodeContents(contents?.source ?? '', contents?.compression ?? '', path)),
    )?.[1];
  } catch {
    // A file that cannot be decoded is a fault of its own.
    return undefined;
  }
}
