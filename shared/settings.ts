import { existsSync, readFileSync } from 'node:fs';
import * as z from 'zod';
import { firstIssue, PoolwardenError } from './errors.ts';

export const SERVICE_ACCOUNT_DIR = '/var/run/secrets/kubernetes.io/serviceaccount';
export const DEFAULT_NAMESPACE = 'poolwarden';
export const DEFAULT_NUMA_NAMESPACE = 'openshift-numaresources';

export interface Settings {
  port: number;
  host: string;
  mode: 'enforce' | 'observe';
  skipRules: string[];
  logLevel: string;
  namespace: string;
  numaNamespace: string;
}

const namespaceName = z.string().regex(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/, 'expected a namespace name');

const environment = z.object({
  PORT: z
    .string()
    .refine((port) => /^\d+$/.test(port) && Number(port) <= 65535, 'expected a port from 0 to 65535')
    .default('8080'),
  HOST: z.string().default(''),
  MODE: z.enum(['enforce', 'observe']).default('enforce'),
  SKIP_RULES: z.string().default(''),
  LOG_LEVEL: z.enum(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent']).default('info'),
  POOLWARDEN_NAMESPACE: namespaceName.optional(),
  NUMA_NAMESPACE: namespaceName.default(DEFAULT_NUMA_NAMESPACE),
});

/** An empty variable counts as unset. */
export function readSettings(env: NodeJS.ProcessEnv, ruleNames: string[]): Settings {
  const given = Object.keys(environment.shape).map((name) => [name, env[name] || undefined]);
  const { data, error } = environment.safeParse(Object.fromEntries(given));
  if (error) throw new PoolwardenError('BadSetting', `Bad setting ${firstIssue(error)}`);

  const skipRules = data.SKIP_RULES.split(',')
    .map((name) => name.trim())
    .filter(Boolean);
  const unknown = skipRules.find((name) => !ruleNames.includes(name));
  if (unknown) {
    const problem = `there is no rule ${JSON.stringify(unknown)}. The rules are ${ruleNames.join(', ')}.`;
    throw new PoolwardenError('BadSetting', `Bad setting SKIP_RULES: ${problem}`);
  }
  return {
    port: Number(data.PORT),
    host: data.HOST,
    mode: data.MODE,
    skipRules,
    logLevel: data.LOG_LEVEL,
    namespace: data.POOLWARDEN_NAMESPACE ?? podNamespace() ?? DEFAULT_NAMESPACE,
    numaNamespace: data.NUMA_NAMESPACE,
  };
}

// Knative refuses `fieldRef` in `env`, so the mount is the only source.
function podNamespace(): string | undefined {
  const file = `${SERVICE_ACCOUNT_DIR}/namespace`;
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
}
