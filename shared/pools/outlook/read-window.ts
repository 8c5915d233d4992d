import type { Reader } from '../../cluster/reader.ts';
import { PoolwardenError } from '../../errors.ts';
import type { Health } from '../../rollouts/health.ts';
import { hasWindow } from '../../rollouts/window/settings.ts';
import { unenforced } from '../../rollouts/window/unenforced.ts';
import { viewOfWindow, type WindowView } from '../../rollouts/window/view.ts';
import { readGuardIfPossible } from '../read-guard.ts';

/** The pool's window as of the time `at`. Whether it is enforced is always about the present. */
export async function readWindow(reader: Reader, { pool, rollout, target }: Health, at: Date): Promise<WindowView> {
  const hasGuard = hasWindow(pool) ? await readGuardIfPossible(reader) : undefined;
  const known = rollout instanceof PoolwardenError ? { pool, image: undefined, gap: rollout } : rollout;
  const view = viewOfWindow(known, { target, hasGuard, at });
  return view.state ? { ...view, remarks: [...unenforced(known, target, new Date()), ...view.remarks] } : view;
}
