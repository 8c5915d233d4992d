const MAX_WIDTH = 110;

/** Indents a message, and on a terminal folds it. The command that may end it stays on one line, to be copied. */
export function wrap(message: string, indent: string, columns: number | undefined = process.stdout.columns): string {
  if (!columns) return indent + message;
  const [, prose = message, command] = /^(.*?:) ((?:oc|poolwarden) .*)$/.exec(message) ?? [];
  const width = Math.max(Math.min(columns, MAX_WIDTH) - indent.length, 30);
  const lines = prose.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S+`, 'g')) ?? [];
  return [...lines, ...(command ? [`  ${command}`] : [])].map((line) => indent + line).join('\n');
}
