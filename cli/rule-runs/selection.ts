import { existsSync } from 'node:fs';
import { functionNames, functions, rules } from '../../functions/index.ts';
import { isWellFormedKey, type KnativeFunction, type Route } from '../../shared/engine/function.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { isObjectName } from '../../shared/openshift/meta.ts';
import { shellWord } from '../../shared/text.ts';

/** What a person asked to run. With a rule in place of a function, a name is that rule's own key. */
export interface Selection {
  routes: Route[];
  /** Empty unless a function was named. */
  triggers: KnativeFunction['triggers'];
  name: string | undefined;
}

/** The command as it was typed, so that an error can give the right one. */
interface Invocation {
  command: 'plan' | 'run' | 'retry';
  files?: string[];
}

/** If no function or rule is named, each rule runs once, even if several functions have it. */
export function select(word: string | undefined, name: string | undefined, invocation: Invocation): Selection {
  const fn = functions.find((candidate) => candidate.name === word);
  const chosen = rules.filter((rule) => word === undefined || rule.name === word);
  const routes = fn?.routes ?? chosen.map((rule) => ({ rule }));
  if (routes.length === 0) throw new PoolwardenError('BadUsage', whyNotSelected(word ?? '', name, invocation));
  if (name !== undefined && !isWellFormedKey(name, routes)) {
    throw new PoolwardenError('BadUsage', `${JSON.stringify(name)} is not the name of a Kubernetes object.`);
  }
  return { routes, triggers: fn?.triggers ?? [], name };
}

/** A function is called whole. Of those that run a rule, the one with the most rules is the one that has the timer. */
export function functionMeantBy(word: string): string {
  const hosts = functions.filter(({ routes }) => routes.some(({ rule }) => rule.name === word));
  return hosts.toSorted((a, b) => b.routes.length - a.routes.length)[0]?.name ?? word;
}

function whyNotSelected(word: string, name: string | undefined, { command, files = [] }: Invocation): string {
  const quoted = JSON.stringify(word);
  if (command === 'plan' && existsSync(word))
    return `${quoted} is not a function or a rule. Put -f before each file or folder.`;
  const known =
    `There is no function or rule ${quoted}. The functions are ${functionNames.join(', ')}. ` +
    `The rules are ${rules.map((rule) => rule.name).join(', ')}.`;
  if (name !== undefined || !isObjectName(word)) return known;
  const flags = files.map((path) => ` -f ${path === '-' ? path : shellWord(path)}`).join('');
  return [
    known,
    `If ${word} is a pool, use: poolwarden ${command} pool-paused ${word}${flags}`,
    `To see what that pool will do, use: poolwarden pools ${word}${flags}`,
  ].join('\n');
}
