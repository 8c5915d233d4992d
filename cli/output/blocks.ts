/** Puts an empty line between blocks of lines. An empty block is left out. */
export function joinBlocks(blocks: string[][]): string {
  return blocks.flatMap((lines) => (lines.length > 0 ? [lines.join('\n')] : [])).join('\n\n');
}

export function andMore(count: number): string {
  return `and ${count} more (see -o json)`;
}

export function atMost(most: number, lines: string[]): string[] {
  return lines.length > most ? [...lines.slice(0, most), andMore(lines.length - most)] : lines;
}
