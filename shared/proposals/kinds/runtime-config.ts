import * as z from 'zod';
import { section } from '../../openshift/meta.ts';
import { parseQuantity } from '../../openshift/quantities.ts';
import { clip, listed } from '../../text.ts';
import type { Consequence } from '../consequences.ts';
import type { Draft } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { CRIO_DROP_INS, type Generation, STORAGE_CONF, sentences } from '../generators/generated-files.ts';
import { parseAs } from '../manifest.ts';
import { judgePoolConfig, type PoolGenerator } from './pool-config.ts';

const LOG_LEVELS = ['fatal', 'panic', 'error', 'warn', 'info', 'debug', 'trace'];

const quantity = z
  .union([z.string(), z.number()])
  .refine((value) => parseQuantity(value) !== undefined, 'expected a quantity such as 50Mi')
  .nullish();
const runtimeSpec = section({
  containerRuntimeConfig: z
    .looseObject({
      pidsLimit: z.number().int().nullish(),
      logLevel: z.string().nullish(),
      logSizeMax: quantity,
      defaultRuntime: z.string().nullish(),
      overlaySize: quantity,
    })
    .nullish(),
});

const runtime: PoolGenerator = {
  stem: 'containerruntime',
  generate: (object) => generateRuntime(parseAs(z.object({ spec: runtimeSpec }), object).spec),
};

export function judgeRuntimeConfig(edit: Edit, draft: Draft): Consequence[] {
  return judgePoolConfig(runtime, edit, draft);
}

/** The files of the MachineConfig that the operator generates from a ContainerRuntimeConfig. Each setting has its own. */
export function generateRuntime({ containerRuntimeConfig }: z.output<typeof runtimeSpec>): Generation {
  const { pidsLimit, logLevel, logSizeMax, defaultRuntime, overlaySize, ...others } = containerRuntimeConfig ?? {};
  const logBytes = Math.ceil(parseQuantity(logSizeMax) ?? 0);
  const overlayBytes = parseQuantity(overlaySize) ?? 0;
  const refusals = sentences(
    !!pidsLimit && pidsLimit < 20 && 'pidsLimit must be 0, or at least 20.',
    !!logLevel && !LOG_LEVELS.includes(logLevel) && `logLevel must be one of ${LOG_LEVELS.join(', ')}.`,
    logBytes > 0 && logBytes <= 8192 && 'logSizeMax must be more than 8Ki.',
    !!defaultRuntime && !['runc', 'crun'].includes(defaultRuntime) && 'defaultRuntime must be runc or crun.',
    overlayBytes < 0 && 'overlaySize must not be negative.',
  );
  if (refusals.length > 0) return { files: {}, refusals };

  const dropIn = (name: string, key: string, value: unknown): Record<string, string> =>
    value === undefined || value === null
      ? {}
      : { [`${CRIO_DROP_INS}01-ctrcfg-${name}`]: `[crio]\n  [crio.runtime]\n    ${key} = ${JSON.stringify(value)}\n` };
  const files = {
    ...(overlayBytes > 0 && { [STORAGE_CONF]: `size = "${overlaySize}"\n` }),
    ...dropIn('logLevel', 'log_level', logLevel || undefined),
    ...dropIn('pidsLimit', 'pids_limit', pidsLimit),
    ...dropIn('logSizeMax', 'log_size_max', logBytes || undefined),
    ...dropIn('defaultRuntime', 'default_runtime', defaultRuntime || undefined),
  };
  const unknown = Object.keys(others).map((name) => clip(name, 60));
  return {
    files,
    refusals,
    doubt: unknown.length > 0 ? `Poolwarden does not know the setting ${listed(unknown, 3)}` : undefined,
  };
}
