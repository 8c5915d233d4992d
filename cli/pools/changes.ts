import type { Outlook } from '../../shared/pools/outlook/outlook.ts';
import { isBlocker } from '../../shared/rollouts/remark.ts';
import { joinSentences } from '../../shared/text.ts';
import type { PoolsReport } from './looks.ts';
import { costCell, describePhase } from './words.ts';

/** What is different in the later of two reports, as one line for each change. */
export function changesBetween(before: PoolsReport, after: PoolsReport, namesContexts: boolean): string[] {
  const titleOf = ({ context, name }: Outlook): string => (namesContexts ? `${context}/${name}` : name);
  const earlier = new Map(before.pools.map((pool) => [titleOf(pool), pool]));
  const isRead = ({ context }: Outlook): boolean => !after.errors.some((error) => error.context === context);
  const gone = before.pools.filter(
    (pool) => isRead(pool) && !after.pools.some((each) => titleOf(each) === titleOf(pool)),
  );
  const newErrors = after.errors.filter(
    ({ context, reason }) => !before.errors.some((each) => each.context === context && each.reason === reason),
  );
  return [
    ...newErrors.map(({ context, message }) => `${context}: ${message}`),
    ...gone.map((pool) => `${titleOf(pool)}: the pool no longer exists`),
    ...after.pools.flatMap((pool) =>
      changesOfPool(earlier.get(titleOf(pool)), pool).map((line) => `${titleOf(pool)}: ${line}`),
    ),
  ];
}

function changesOfPool(before: Outlook | undefined, after: Outlook): string[] {
  const known = new Set(before && stateLines(before).map(({ id }) => id));
  const hasProgress = !!before && after.nodes.total - after.nodes.left > before.nodes.total - before.nodes.left;
  const ended = (before?.underWay ?? []).filter(({ name }) => !after.underWay.some((node) => node.name === name));
  const cleared = (before?.remarks ?? []).filter(
    (remark) =>
      isBlocker(remark) && !after.remarks.some(({ reason, name }) => reason === remark.reason && name === remark.name),
  );
  return [
    ...ended.map(({ name }) => `${name} ${hasProgress ? 'finished' : 'is no longer updating'}`),
    ...(before?.window?.open && after.window?.open === false ? [describeClosing(after)] : []),
    ...cleared.map(({ brief, reason }) => `no longer blocked: ${brief ?? reason}`),
    ...stateLines(after)
      .filter(({ id }) => !known.has(id))
      .map(({ line }) => line),
  ];
}

function describeClosing({ remarks }: Outlook): string {
  return joinSentences('the window has closed.', remarks.find(({ reason }) => reason === 'AwaitingWindow')?.message);
}

/** A line is printed when its `id` is new. So the passing of time alone prints nothing. */
function stateLines({
  state,
  paused,
  nodes: { total, left },
  forecast,
  underWay,
  remarks,
}: Outlook): { id: string; line: string }[] {
  const lines = [
    ...(forecast ? [`the target is ${forecast.to}, and the cost is ${costCell(forecast)}`] : []),
    ...remarks.flatMap(({ severity, brief, message }) =>
      severity === 'note' ? [] : `${severity === 'blocker' ? 'blocked' : 'warning'}: ${brief ?? message}`,
    ),
    `${state}${paused && state !== 'paused' ? ' and paused' : ''}, ${total - left} of ${total} nodes done`,
  ];
  return [
    ...underWay.map((node) => ({ id: describePhase({ ...node, since: null }), line: describePhase(node) })),
    ...lines.map((line) => ({ id: line, line })),
  ];
}
