import { firstIssue, PoolwardenError } from '../errors.ts';
import type { Kind, KubeObject } from './meta.ts';

export function parseObject<T extends KubeObject>(kind: Kind<T>, raw: unknown, origin = 'the cluster'): T {
  const { data, error } = kind.schema.safeParse(raw);
  if (!error) return data;
  const name = (raw as Partial<KubeObject> | undefined)?.metadata?.name ?? 'without a name';
  throw new PoolwardenError('BadData', `${kind.kind} ${name} in ${origin} is malformed at ${firstIssue(error)}.`);
}
