import { quoted } from '../text.ts';
import { PASSING_LEFT_OUT } from './snapshot.ts';

// In a healthy upgrade the Machine Config Operator reports faults of its own, which end within seconds. Only its words
// tell them from a user's mistake. Words that are not known count as a mistake, so they are reported at once.

/** The new controller renders before its inputs have its version. */
const VERSION_MISMATCH = /\bIgnoring .*\(my version: /;
const FAILED_WRITE =
  /could not (Create\/Update|add finalizers?|add annotation|update the status)|the object has been modified|etcdserver: |connection refused|context deadline exceeded/i;
/** The API server refused the write for what was in it, so no retry will help. */
const REFUSED_WRITE = /is invalid|too large|too long|denied (the )?request|forbidden/i;

export function isPassingFault(message: string): boolean {
  const said = quoted(message, 1000);
  return (
    said === PASSING_LEFT_OUT || VERSION_MISMATCH.test(said) || (FAILED_WRITE.test(said) && !REFUSED_WRITE.test(said))
  );
}
