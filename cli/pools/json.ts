import type { Outlook } from '../../shared/pools/outlook/outlook.ts';
import { isBlocker, type Remark } from '../../shared/rollouts/remark.ts';
import type { PoolsReport } from './looks.ts';

const PUBLIC_FIELDS: string[] = [
  'reason',
  'kind',
  'name',
  'namespace',
  'message',
  'brief',
  'cure',
] satisfies (keyof Remark)[];

/** Remarks as `-o json` has them. Its `warnings` include the notes. */
export function remarksJson(remarks: Remark[]): Record<'blockers' | 'warnings', object[]> {
  const publicPart = (each: Remark): object =>
    Object.fromEntries(Object.entries(each).filter(([field]) => PUBLIC_FIELDS.includes(field)));
  return {
    blockers: remarks.filter(isBlocker).map(publicPart),
    warnings: remarks.filter((each) => !isBlocker(each)).map(publicPart),
  };
}

export function poolJson({ remarks, ...pool }: Outlook): object {
  return { ...pool, ...remarksJson(remarks) };
}

export function poolsJson({ pools, errors }: PoolsReport): object {
  return { pools: pools.map(poolJson), errors };
}
