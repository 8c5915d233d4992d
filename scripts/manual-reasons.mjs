// Reads the manual's tables of reasons, so that `poolwarden explain` has the same text.
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';

/** The first heading of a table of reasons. */
const REASON_COLUMN = /\b(reason|blocker|warning)s?\b/i;
const LINK = /\[([^\]]*)\]\(([^)]*)\)/g;
const REFERRAL = /^See \S+\.$/;
const HEADING_OR_TABLE = /^#+ +(.+)$|^(\|.*\n\|[ :|-]+(?:\n\|.*)+)/gm;

/** From every page below `docs/`. */
export function reasonsInManual(root) {
  const pages = readdirSync(join(root, 'docs'), { recursive: true })
    .filter((path) => path.endsWith('.md'))
    .map((path) => `docs/${path.replaceAll('\\', '/')}`);
  const found = pages.sort().flatMap((page) => reasonsInPage(page, readFileSync(join(root, page), 'utf8')));
  if (found.length === 0) throw new Error('No page in docs/ has a table of reasons, which `poolwarden explain` needs.');
  return found.map((row) => withDefinition(row, found));
}

/** A row that only says "See <link>." takes its meaning from the table that it links to. */
function withDefinition(row, all) {
  if (!REFERRAL.test(row.meaning)) return row;
  const home = all.find(({ reason, manual }) => reason === row.reason && manual === row.links[0]);
  if (!home || REFERRAL.test(home.meaning)) {
    throw new Error(`${row.manual} refers to a table that does not say what ${row.reason} means.`);
  }
  return { ...home, rule: row.rule, outcome: row.outcome };
}

export function reasonsInPage(page, markdown) {
  const prose = markdown.replaceAll('\r\n', '\n').replace(/^```[\s\S]*?^```/gm, '');
  const rule = /^docs\/rules\/(.+)\.md$/.exec(page)?.[1] ?? null;
  const headings = [];
  return [...prose.matchAll(HEADING_OR_TABLE)].flatMap(([, heading, table]) => {
    if (heading) headings.push(plain(heading));
    if (!table) return [];
    const [head, , ...rows] = table.split('\n').map(cellsOf);
    if (!REASON_COLUMN.test(head[0])) return [];
    const outcomeAt = head.findIndex((cell) => /^outcome$/i.test(cell));
    const place = { rule, title: headings[0] ?? page, manual: `${page}#${anchorOf(headings.at(-1) ?? '')}` };
    return rows.flatMap((cells) => {
      const text = cells.filter((cell, column) => cell && column !== 0 && column !== outcomeAt).join(' ');
      const links = [...text.matchAll(LINK)].map(([, , target]) => fromRoot(page, target));
      const reasons = [...cells[0].matchAll(/`([A-Z][A-Za-z0-9]*)`/g)].map(([, reason]) => reason);
      if (reasons.length > 0 && !text) throw new Error(`${page} does not say what ${reasons[0]} means.`);
      const outcome = plain(cells[outcomeAt] ?? '').replaceAll('`', '') || null;
      return reasons.map((reason) => ({ reason, outcome, meaning: plain(text), ...place, links }));
    });
  });
}

function cellsOf(line) {
  const inner = line.trim().replace(/^\||(?<!\\)\|$/g, '');
  return inner.split(/(?<!\\)\|/).map((cell) => cell.trim().replaceAll('\\|', '|'));
}

/** Code keeps its backticks, as in the product's own messages, and nothing inside them is changed. */
function plain(markdown) {
  const markup = /(`[^`]*`)|\*\*(.+?)\*\*|\b_([^_]+)_\b|\\([*_<>#[\]])|<br ?\/?>/g;
  return markdown
    .replace(LINK, '$1')
    .replace(markup, (_, code, strong, emphasis, escaped) => code ?? strong ?? emphasis ?? escaped ?? ' ');
}

function anchorOf(heading) {
  return heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
}

function fromRoot(page, target) {
  if (URL.canParse(target)) return target;
  return target.startsWith('#') ? page + target : posix.join(posix.dirname(page), target);
}
