import { protectionOf } from '../../shared/gates/remarks.ts';
import type { Outlook } from '../../shared/pools/outlook/outlook.ts';
import type { Reason } from '../../shared/reasons.ts';
import { costOf } from '../../shared/rollouts/forecast.ts';
import { clip, counted, joinSentences, named } from '../../shared/text.ts';
import { colours } from '../output/terminal.ts';
import { joinBlocks, textTable } from '../output/text.ts';
import type { PoolsReport } from '../pools/looks.ts';
import { labelled, paragraph } from '../pools/text.ts';
import { describeZones, whenCell } from '../pools/words.ts';

// The answer of `window list`: what protects each pool, and what waits.

const HEADINGS = ['Pool', 'Window', 'Freeze', 'Canary', 'After', 'Waiting', 'When'];
const LONGEST_CELL = 60;

/** These say that a setting does not do what it seems to. */
const BROKEN: Reason[] = [
  'WindowUnreadable',
  'WindowNotPossible',
  'WindowNotEnforced',
  'CanaryUnreadable',
  'CanaryNotPossible',
  'HoldStranded',
];

/** Whether a window, a canary or another pool is known to keep a change from reaching every node at once. */
function isProtected(pool: Outlook): boolean {
  const { byWindow, byTurn } = protectionOf(pool);
  return byWindow || byTurn;
}

function problemsOf({ remarks }: Outlook): { reason: Reason; message: string }[] {
  return remarks.filter(({ reason }) => BROKEN.includes(reason)).map(({ reason, message }) => ({ reason, message }));
}

/** Public: fields may be added, never changed or removed. */
export function calendarJson({ pools, errors }: PoolsReport): object {
  const entries = pools.map((pool) => {
    const { name, context, state, settings, window, canary, stopped, gate, when, nodes, forecast } = pool;
    const waiting = { nodes: nodes.waiting, cost: forecast && costOf(forecast) };
    return {
      name,
      context,
      state,
      protected: isProtected(pool),
      settings,
      window,
      canary,
      stopped,
      gate,
      when,
      waiting,
      problems: problemsOf(pool),
    };
  });
  return { pools: entries, errors };
}

export function calendarAsText({ pools, errors }: PoolsReport, namesContexts: boolean): string {
  const titleOf = ({ context, name }: Outlook): string => (namesContexts ? `${context}/${name}` : name);
  const problems = pools.flatMap((pool) => problemsOf(pool).map(({ message }) => `${titleOf(pool)}: ${message}`));
  const zones = describeZones(pools.map((pool) => ({ ...pool, name: titleOf(pool) })));
  return joinBlocks([
    [colours.bold(paragraph(describeProtection(pools, titleOf)))],
    textTable(
      HEADINGS,
      pools.map((pool) => [titleOf(pool), ...cellsOf(pool)]),
    ),
    [...problems.map((problem) => labelled('Warning', problem)), ...(zones ? [labelled('Note', zones)] : [])],
    errors.map(({ context, message }) =>
      colours.red(labelled('Error', namesContexts ? `${context}: ${message}` : message)),
    ),
  ]);
}

function describeProtection(pools: Outlook[], titleOf: (pool: Outlook) => string): string {
  const open = pools.filter((pool) => !isProtected(pool));
  const held = open.filter(({ gate }) => gate.heldBy.length > 0).map(titleOf);
  const free = open.filter(({ gate }) => gate.heldBy.length === 0).map(titleOf);
  const count = `A window, a canary or another pool protects ${pools.length - open.length} of ${counted(pools.length, 'pool')}.`;
  return joinSentences(
    count,
    held.length > 0 && `None of these is in force for ${named('pool', held, 5)}.`,
    free.length > 0 && `A change reaches ${named('pool', free, 5)} at once.`,
  );
}

function cellsOf(pool: Outlook): string[] {
  const { settings, nodes, forecast, state } = pool;
  const written = [settings.window, settings.freeze, settings.canary, settings.after];
  const waiting = forecast && nodes.waiting > 0 ? `${counted(nodes.waiting, 'node')}, ${costOf(forecast)}` : '';
  return [
    ...written.map((value) => (value === null ? '-' : clip(value, LONGEST_CELL))),
    waiting || (state === 'unknown' ? 'unknown' : '-'),
    whenCell(pool) || (state === 'stalled' ? 'stalled' : ''),
  ];
}
