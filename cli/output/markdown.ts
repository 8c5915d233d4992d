import { printable } from '../../shared/text.ts';

/**
 * Escapes text for a pull request comment, so that it makes no markup, HTML, table cell, link or mention. A backslash
 * does not stop GitHub from linking a word, so such a word is set as code.
 */
export function markdownText(text: string): string {
  return printable(text).replace(/\S+/g, (word) =>
    /[@#]|:\/\/|www\.|^:\w+:/i.test(word)
      ? `\`${word.replace(/[`|\\]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`)}\``
      : word.replace(/[\\`*_~[\]<>|&$!]|^[-+=]/g, '\\$&'),
  );
}

export function markdownTable(headings: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  return [line(headings), line(headings.map(() => '---')), ...rows.map((row) => line(row.map(markdownText)))].join(
    '\n',
  );
}

/** Blocks of markdown, folded behind a line of plain text. */
export function folded(summary: string, blocks: string[]): string {
  const html = printable(summary).replace(/[^\w ,.:/()-]/gu, (char) => `&#${char.codePointAt(0)};`);
  return [`<details><summary><code>${html}</code></summary>`, ...blocks.filter(Boolean), '</details>'].join('\n\n');
}

/** One item of a list, with a bold label. */
export const item = (label: string, text: string): string => `- **${label}:** ${markdownText(text)}`;

/** GitHub refuses a comment of more than 65,536 characters. */
const MOST_CHARACTERS = 65_000;
const CUT_SHORT = 'The rest of the answer is too long for a comment. To see all of it, run the command with `-o json`.';

/** Joins as many blocks as fit into a comment. A table or a list may lose its last lines, but a folded block stays whole. */
export function asComment(blocks: string[]): string {
  const whole = blocks.filter(Boolean).join('\n\n');
  if (whole.length <= MOST_CHARACTERS) return whole;
  const lines = whole.slice(0, whole.lastIndexOf('\n', MOST_CHARACTERS));
  const lastFold = lines.lastIndexOf('\n<details>');
  const kept = lastFold > lines.lastIndexOf('\n</details>') ? lines.slice(0, lastFold) : lines;
  return `${kept.trimEnd()}\n\n${CUT_SHORT}`;
}
