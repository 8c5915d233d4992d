import { PoolwardenError } from '../../../shared/errors.ts';
import { HEAD_BYTES } from '../chunks.ts';
import { isBlankOrComment, type Range } from './lines.ts';

/**
 * Finds a better error for a document that cannot be parsed because of pasted text. After a title or a prompt, the
 * parser blames the next line, which is not at fault.
 */
export function strayTextError(
  bytes: Buffer,
  { start, end }: Range,
  origin: string,
  firstLine: number,
): Error | undefined {
  const lines = bytes.toString('utf8', start, Math.min(end, start + HEAD_BYTES)).split('\n');
  const refuse = (index: number, problem: string): Error =>
    new PoolwardenError('BadData', `${origin} is not valid YAML or JSON: line ${firstLine + index} ${problem}`);

  const pasted = lines.findIndex((line) => /^[ -]*([\w./"-]+:)?\u00a0/.test(line));
  if (pasted >= 0)
    return refuse(
      pasted,
      'has a no-break space, which often comes from text copied from a web page. Replace it with an ordinary space.',
    );

  const first = lines.findIndex((line) => !isBlankOrComment(line) && !line.startsWith('---'));
  const isYaml = /^\s*([-%&!?{[]|("[^"]*"|'[^']*'|\S+)\s*:(\s|$))/.test(lines[first] ?? '');
  if (isYaml || !lines.some((line) => /^(apiVersion:|kind:|\{)/.test(line))) return undefined;
  return refuse(first, 'is other text, such as a shell prompt, a title or a log message. Remove that line.');
}
