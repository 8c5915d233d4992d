import type { Outlook, State } from '../../shared/pools/outlook/outlook.ts';
import { clip, printable } from '../../shared/text.ts';
import { colours } from '../output/terminal.ts';
import { fold, padColumns } from '../output/text.ts';
import { costCell, inTheWay } from './words.ts';

export const WIDTH = 80;
const BAR = 8;
/** A longer name gets a line of its own, so that it stays whole and the table stays narrow. */
const LONGEST_NAME = 16;
const HEADINGS = ['POOL', 'STATE', 'NODES', 'AT ONCE', 'COST'];

const STATE_COLOUR: Record<State, (text: string) => string> = {
  stalled: colours.red,
  unknown: colours.yellow,
  paused: colours.yellow,
  updating: colours.cyan,
  updated: colours.green,
};

/** A bar is full only when every node is done, and empty only when none is. */
function progress({ nodes: { total, left }, state }: Outlook): string {
  if (state === 'unknown' && left === 0) return `${'?'.repeat(BAR)} ?/${total}`;
  const done = Math.max(total - left, 0);
  const filled = done === total ? BAR : Math.max(Math.floor((BAR * done) / total), Math.min(done, 1));
  return `${'█'.repeat(filled)}${'░'.repeat(BAR - filled)} ${done}/${total}`;
}

function cellsOf(pool: Outlook): string[] {
  const { name, state, nodes, forecast } = pool;
  const shownName = printable(name).length > LONGEST_NAME ? '' : printable(name);
  return [shownName, state, progress(pool), nodes.left > 0 ? String(nodes.atOnce) : '', costCell(forecast)];
}

export function table(pools: Outlook[]): string[] {
  const [headings = [], ...rows] = padColumns([HEADINGS, ...pools.map(cellsOf)]);
  const used = headings.join('').length;
  const lines = pools.flatMap((pool, index) => {
    const [name, state = '', ...others] = rows[index] ?? [];
    const trouble = clip(
      printable(inTheWay(pool) || (pool.paused && pool.state === 'updated' ? 'paused' : '')),
      2 * WIDTH,
    );
    // A long node name would be cut up in the column, so then the words get the whole width below the row.
    const beside = fold(trouble, WIDTH - used);
    const fits = beside.length <= 3 && beside.every((line) => line.length <= WIDTH - used);
    const below = fits
      ? beside.slice(1).map((line) => ' '.repeat(used) + line)
      : fold(trouble, WIDTH - 2, { cutsWords: true }).map((line) => `  ${line}`);
    return [
      ...(name?.trim() ? [] : [printable(pool.name)]),
      [name, STATE_COLOUR[pool.state](state), ...others, fits ? beside[0] : 'see below'].join('').trimEnd(),
      ...below,
    ];
  });
  return [colours.bold(`${headings.join('')}IN THE WAY`), ...lines];
}
