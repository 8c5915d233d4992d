import { existsSync, readFileSync } from 'node:fs';
import * as z from 'zod';
import { firstIssue, PoolwardenError } from './errors.ts';

export const SERVICE_ACCOUNT_DIR = '/var/run/secrets/kubernetes.io/serviceaccount';
export const DEFAULT_NAMESPACE = 'poolwarden';

/** One environment variable. The schema checks its text, and gives the value to use when it is unset. */
export interface Setting<T = unknown> {
  variable: string;
  schema: z.ZodType<T>;
}

/** The namespace of something that each site installs where it likes. The manifests are generated for `usual`. */
export interface NamespaceSetting extends Setting<string> {
  usual: string;
}

/**
 * The environment. A variable is checked when it is asked for, and an empty one counts as unset.
 *
 * @example
 * const port = new Settings(process.env).get(PORT);
 */
export class Settings {
  private readonly env: NodeJS.ProcessEnv;
  private readonly values = new Map<Setting, unknown>();

  constructor(env: NodeJS.ProcessEnv) {
    this.env = env;
  }

  get<T>(setting: Setting<T>): T {
    if (!this.values.has(setting)) {
      const { data, error } = setting.schema.safeParse(this.env[setting.variable] || undefined);
      if (error) throw new PoolwardenError('BadSetting', `Bad setting ${setting.variable}: ${firstIssue(error)}`);
      this.values.set(setting, data);
    }
    return this.values.get(setting) as T;
  }
}

const namespaceName = z.string().regex(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/, 'expected a namespace name');

export function namespaceSetting(variable: string, usual: string): NamespaceSetting {
  return { variable, usual, schema: namespaceName.default(usual) };
}

export const PORT: Setting<number> = {
  variable: 'PORT',
  schema: z
    .string()
    .refine((port) => /^\d+$/.test(port) && Number(port) <= 65535, 'expected a port from 0 to 65535')
    .transform(Number)
    .default(8080),
};

export const HOST: Setting<string> = { variable: 'HOST', schema: z.string().default('') };

export type Mode = 'enforce' | 'observe';
export const MODE: Setting<Mode> = { variable: 'MODE', schema: z.enum(['enforce', 'observe']).default('enforce') };

export const LOG_LEVEL: Setting<string> = {
  variable: 'LOG_LEVEL',
  schema: z.enum(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent']).default('info'),
};

/** Where the functions and their ledger are. */
export const OWN_NAMESPACE: Setting<string> = {
  variable: 'POOLWARDEN_NAMESPACE',
  schema: namespaceName.default(() => podNamespace() ?? DEFAULT_NAMESPACE),
};

export function skipRulesSetting(ruleNames: string[]): Setting<string[]> {
  const schema = z
    .string()
    .default('')
    .transform((list) => list.split(',').flatMap((name) => name.trim() || []))
    .superRefine((names, context) => {
      const unknown = names.find((name) => !ruleNames.includes(name));
      if (unknown)
        context.addIssue(`there is no rule ${JSON.stringify(unknown)}. The rules are ${ruleNames.join(', ')}.`);
    });
  return { variable: 'SKIP_RULES', schema };
}

// Knative refuses `fieldRef` in `env`, so the pod's namespace can only be read from the ServiceAccount's files.
function podNamespace(): string | undefined {
  const file = `${SERVICE_ACCOUNT_DIR}/namespace`;
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
}
