import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { closest } from 'fastest-levenshtein';
import * as z from 'zod';
import { distinct } from '../../shared/data.ts';
import { PoolwardenError } from '../../shared/errors.ts';

const explanation = z.object({
  reason: z.string(),
  /** Null outside the page of a rule. */
  rule: z.string().nullable(),
  outcome: z.string().nullable(),
  meaning: z.string(),
  /** The title of the page. */
  title: z.string(),
  /** The page and its heading, such as `docs/pools.md#states`. */
  manual: z.string(),
  links: z.array(z.string()),
});

/** One row of a table in the manual. A reason that several tables list has several explanations. */
export type Explanation = z.infer<typeof explanation>;

/** The build writes this file from the manual, and puts it into `dist/`, beside the bundle. */
export function readExplanations(): Explanation[] {
  const isSource = existsSync(join(import.meta.dirname, 'explanations.ts'));
  const file = join(import.meta.dirname, isSource ? '../../dist' : '', 'reasons.json');
  const all = z.array(explanation).parse(JSON.parse(readFileSync(file, 'utf8')));
  // A rule's page has the cure, so it comes first.
  return all.sort((a, b) => a.reason.localeCompare(b.reason, 'en') || Number(!a.rule) - Number(!b.rule));
}

export function reasonsOf(explanations: Explanation[]): string[] {
  return distinct(explanations.map(({ reason }) => reason));
}

/** Finds a reason in any letter case. For an unknown one, it throws an error that offers the nearest. */
export function explanationsOf(word: string, all: Explanation[]): Explanation[] {
  const matching = (wanted: string): Explanation[] => all.filter(({ reason }) => reason.toLowerCase() === wanted);
  const found = matching(word.trim().toLowerCase());
  if (found.length > 0) return found;
  const known = all.map(({ reason }) => reason.toLowerCase());
  const [nearest] = matching(closest(word.toLowerCase(), known));
  throw new PoolwardenError(
    'BadUsage',
    `Poolwarden has no reason ${JSON.stringify(word)}. The nearest is ${nearest?.reason}. To list them all: poolwarden explain`,
  );
}
