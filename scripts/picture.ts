import { outputOf } from './pages.ts';

export const PICTURE = 'docs/images/pools-and-what-if.svg';

const COMMANDS = [
  'poolwarden pools -f docs/examples/guides/busy.yaml # exits 1',
  'poolwarden what-if docs/examples/after --base docs/examples/before -f docs/examples/cluster.yaml',
];

/** The README's picture, drawn from what the commands print today. */
export function picture(): string {
  const runs = COMMANDS.map((line) => `$ ${line.replace(/ #.*/, '')}\n${outputOf(line, { inColour: true })}`);
  return terminalSvg('The output of poolwarden pools and poolwarden what-if', runs.join('\n'));
}

const CELL_WIDTH = 8.4;
const LINE_HEIGHT = 19;
const MARGIN = 18;
const ESCAPE = '\u001b';
const FONT = 'ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace';

interface Style {
  fill?: string;
  'font-weight'?: 'bold';
  opacity?: string;
}

/** What each ANSI code that the commands use changes. */
const CODES: Record<string, Style> = {
  1: { 'font-weight': 'bold' },
  2: { opacity: '0.65' },
  22: { 'font-weight': undefined, opacity: undefined },
  31: { fill: '#ff7b72' },
  32: { fill: '#56d364' },
  33: { fill: '#e3b341' },
  34: { fill: '#79c0ff' },
  36: { fill: '#56d4dd' },
  39: { fill: undefined },
};

/** Draws coloured terminal output. Each word is put at its own column, so tables line up in any reader's font. */
export function terminalSvg(title: string, output: string): string {
  const lines = output.trimEnd().split('\n');
  const words: string[] = [];
  let style: Style = {};
  let columns = 0;
  for (const [row, line] of lines.entries()) {
    let column = 0;
    for (const [index, part] of line.split(new RegExp(`${ESCAPE}\\[([\\d;]*)m`)).entries()) {
      const isCode = index % 2 === 1;
      if (isCode) {
        if (!CODES[part]) throw new Error(`The picture has no style for the ANSI code "${part}". Add it to CODES.`);
        style = { ...style, ...CODES[part] };
        continue;
      }
      for (const word of part.matchAll(/\S+/g)) words.push(wordAt(row, column + word.index, word[0], style));
      column += part.length;
    }
    columns = Math.max(columns, column);
  }
  const width = Math.ceil(columns * CELL_WIDTH) + 2 * MARGIN;
  const height = lines.length * LINE_HEIGHT + 2 * MARGIN;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">`,
    `<title>${escaped(title)}</title>`,
    '<rect width="100%" height="100%" rx="8" fill="#0d1117"/>',
    `<g font-family="${FONT}" font-size="14" fill="#e6edf3">`,
    ...words,
    '</g>',
    '</svg>\n',
  ].join('\n');
}

function wordAt(row: number, column: number, word: string, style: Style): string {
  const attributes = Object.entries({
    x: (MARGIN + column * CELL_WIDTH).toFixed(1),
    y: MARGIN + row * LINE_HEIGHT + 14,
    textLength: (word.length * CELL_WIDTH).toFixed(1),
    ...style,
  }).flatMap(([name, value]) => (value === undefined ? [] : `${name}="${value}"`));
  return `<text ${attributes.join(' ')}>${escaped(word)}</text>`;
}

function escaped(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
