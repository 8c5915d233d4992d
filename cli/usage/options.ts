import { InvalidArgumentError, Option } from 'commander';
import { functionNames, rules } from '../../functions/index.ts';

export const FUNCTION = `one of ${functionNames.join(', ')}`;
export const FUNCTION_OR_RULE = `${FUNCTION}, or one of the rules ${rules.map(({ name }) => name).join(', ')}; default: all`;
export const NAME = "a node, pool or resource, as the function's trigger or the rule's key has it; default: every key";
export const FORCE = 'reset the write budget; never overrides consent, ignore or observe mode';

export function output(...moreFormats: string[]): Option {
  return new Option('-o, --output <format>', 'how to print the result')
    .choices(['text', 'json', ...moreFormats])
    .default('text');
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function files(): Option {
  const description =
    'read a YAML or JSON file, a folder, a must-gather, an archive or - for standard input, and no cluster; may be repeated';
  return new Option('-f, --filename <path>', description).argParser(repeated);
}

export function failOn(): Option {
  return new Option('--fail-on <cost>', 'exit 1 if nodes would bear this cost, or if the cost is unknown').choices([
    'reboot',
    'drain',
  ]);
}

export function minutes(text: string): number {
  if (/^\d{1,5}(\.\d+)?$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give a number of minutes above 0, such as 12.');
}
