import { joinSentences } from '../../text.ts';
import { OWN_STOP } from '../signs/sign.ts';
import type { Act } from './format.ts';

/** Such as "User admin stopped pool worker. The reason was: INC42." */
export function describeAct(pool: string, { action, by, reason, until }: Act, when = ''): string {
  if (action === 'stopped' && !by && reason?.startsWith(OWN_STOP))
    return `Poolwarden stopped pool ${pool}${when}. ${reason}`;
  const deed =
    action === 'opened' ? `opened the window of pool ${pool}${when}, until ${until}` : `${action} pool ${pool}${when}`;
  return joinSentences(
    `${by ? `User ${by}` : 'Someone'} ${deed}.`,
    reason && `The reason was: ${reason.replace(/\.$/, '')}.`,
  );
}
