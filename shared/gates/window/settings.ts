import { FREEZE, OPEN_UNTIL, STARTS_UNTIL, WINDOW, WINDOW_HOLDS } from '../../annotations.ts';
import { remembering } from '../../data.ts';
import { PoolwardenError } from '../../errors.ts';
import type { KubeObject } from '../../openshift/meta.ts';
import { looksLike } from '../../switches.ts';
import { named, quoted } from '../../text.ts';
import type { Calendar } from './calendar.ts';
import { parseFreeze, parseHolds, parseInstant, parseWindow } from './parse.ts';

/** The annotations by which a person controls a pool's window. */
export const WINDOW_SETTINGS = [WINDOW, FREEZE, OPEN_UNTIL, WINDOW_HOLDS];

interface WindowSettings {
  /** It never opens if there is a `problem`. */
  calendar: Calendar;
  holdsAll: boolean;
  /** Whole sentences about the first setting that cannot be read. */
  problem?: string;
}

/** A freeze alone is a window that is open on all other days. */
export function hasWindow({ metadata }: KubeObject): boolean {
  return WINDOW in metadata.annotations || FREEZE in metadata.annotations;
}

/** Whether the rule `window` has written to the guard about this pool. */
export function isGuarded({ metadata }: KubeObject): boolean {
  return STARTS_UNTIL in metadata.annotations;
}

export const settingsOf = remembering(readSettings);

function readSettings(pool: KubeObject): WindowSettings {
  const problems = new Map<string, string>();
  function read<T>(name: string, parse: (text: string) => T): T | undefined {
    const text = pool.metadata.annotations[name];
    try {
      return text === undefined ? undefined : parse(text);
    } catch (error) {
      if (!(error instanceof PoolwardenError)) throw error;
      problems.set(name, `The annotation ${name} cannot be read: ${error.message}`);
      return undefined;
    }
  }
  const slots = read(WINDOW, parseWindow) ?? 'always';
  const freezes = read(FREEZE, parseFreeze) ?? [];
  const openUntil = read(OPEN_UNTIL, parseInstant);
  const holdsAll = read(WINDOW_HOLDS, parseHolds) ?? false;
  const mistyped = describeMistypedName(pool);
  const [problem = mistyped] = problems.values();
  if (!problem) return { calendar: { slots, freezes, openUntil }, holdsAll };
  // What cannot be read may be meant to hold harmless changes too.
  const mayHoldAll = !!mistyped || FREEZE in pool.metadata.annotations || problems.has(WINDOW_HOLDS);
  return { calendar: { slots: [], freezes: [] }, holdsAll: holdsAll || mayHoldAll, problem };
}

/** The setting that an annotation's name is, or is a mistyped form of. */
export function settingMeantBy(name: string): string | undefined {
  return WINDOW_SETTINGS.find((each) => looksLike(name, each));
}

/** Somebody who mistyped the name believes that the pool is protected. */
export function describeMistypedName({ metadata }: KubeObject, meantBy = settingMeantBy): string | undefined {
  const name = Object.keys(metadata.annotations).find((each) => (meantBy(each) ?? each) !== each);
  return name && `The annotation ${quoted(name, 60)} looks like a mistyped ${meantBy(name)}. Correct it or remove it.`;
}

/** Such as "the annotation poolwarden.dev/window": those of the settings that the pool has. */
export function namedSettings({ metadata }: KubeObject, settings = [WINDOW, FREEZE]): string {
  const present = settings.filter((name) => name in metadata.annotations);
  return `the ${named('annotation', present, 2)}`;
}
