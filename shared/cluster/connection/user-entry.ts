import { dirname, resolve, sep } from 'node:path';
import * as z from 'zod';
import { flag, listOf, text } from '../../openshift/meta.ts';
import type { Plugin } from './exec-plugin.ts';
import type { Impersonation } from './impersonation.ts';
import { fieldsOf, type KubeconfigEntry } from './kubeconfig.ts';

/** What client-node overlooks in a kubeconfig's user, or does not treat as `oc` does. */
interface UserEntry {
  tokenFile?: string;
  plugin?: Plugin;
  impersonation?: Impersonation;
}

export function readUserEntry(entry: KubeconfigEntry): UserEntry {
  // A pod has no kubeconfig, so the schema is not built at start.
  const exec = z.object({
    command: z.string().min(1),
    args: listOf(z.coerce.string()),
    env: listOf(z.object({ name: z.string(), value: z.coerce.string().nullish() })),
    apiVersion: text,
    installHint: text,
    provideClusterInfo: flag,
    interactiveMode: text.pipe(z.enum(['Never', 'IfAvailable', 'Always', ''])),
  });
  const schema = z.object({
    tokenFile: text,
    exec: exec.nullish(),
    as: text,
    'as-uid': text,
    'as-groups': listOf(z.string()),
    'as-user-extra': z.record(z.string(), listOf(z.string())).nullish(),
  });
  const user = fieldsOf(entry, schema);
  const besideFile = (path: string): string => resolve(dirname(entry.file), path);
  // A bare name is looked up in PATH.
  const located = (command: string): string => (command.includes(sep) ? besideFile(command) : command);
  return {
    tokenFile: user.tokenFile ? besideFile(user.tokenFile) : undefined,
    plugin: user.exec ? { ...user.exec, command: located(user.exec.command) } : undefined,
    impersonation: {
      user: user.as,
      uid: user['as-uid'],
      groups: user['as-groups'],
      extra: user['as-user-extra'] ?? {},
    },
  };
}
