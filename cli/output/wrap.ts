const MAX_WIDTH = 110;

/** Indents a message, and on a terminal folds it. The command that may end it stays on one line, to be copied. */
export function wrap(message: string, indent: string, columns: number | undefined = process.stdout.columns): string {
  if (!columns) return indent + message;
  const [, prose = message, command] = /^(.*?:) ((?:oc|poolwarden) .*)$/.exec(message) ?? [];
  const width = Math.max(Math.min(columns, MAX_WIDTH) - indent.length, 30);
  return [...fold(prose, width), ...(command ? [`  ${command}`] : [])].map((line) => indent + line).join('\n');
}

/** Breaks text into lines at spaces. A word that is longer than a line stays whole, unless `cutsWords` is set. */
export function fold(text: string, width: number, { cutsWords = false } = {}): string[] {
  const longWord = cutsWords ? `\\S{1,${width}}` : '\\S+';
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|${longWord}`, 'g')) ?? [];
}
