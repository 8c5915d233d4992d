import * as z from 'zod';
import { distinct } from '../data.ts';
import { isObjectName, listOf, stringMap, text } from './meta.ts';

export const labelSelector = z.object({
  matchLabels: stringMap,
  matchExpressions: listOf(z.object({ key: text, operator: text, values: listOf(z.string()) })),
});
export type Selector = z.output<typeof labelSelector>;
type Requirement = Selector['matchExpressions'][number];

const LABEL_VALUE = /^([A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?$/;

export function withLabels(matchLabels: Record<string, string>): Selector {
  return { matchLabels, matchExpressions: [] };
}

// A sweep tests each pool's selector against thousands of nodes.
const checked = new WeakMap<Selector, Requirement[] | undefined>();

/** Undefined for a selector that Kubernetes would refuse. */
function requirementsOf(selector: Selector): Requirement[] | undefined {
  if (!checked.has(selector)) {
    const requirements = [
      ...Object.entries(selector.matchLabels).map(([key, value]) => ({ key, operator: 'In', values: [value] })),
      ...selector.matchExpressions,
    ];
    checked.set(selector, requirements.every(isValid) ? requirements : undefined);
  }
  return checked.get(selector);
}

function isValid({ key, operator, values }: Requirement): boolean {
  const operators = values.length > 0 ? ['In', 'NotIn'] : ['Exists', 'DoesNotExist'];
  return operators.includes(operator) && isLabelKey(key) && values.every((value) => LABEL_VALUE.test(value));
}

function isLabelKey(key: string): boolean {
  const slash = key.indexOf('/');
  const name = key.slice(slash + 1);
  return name !== '' && LABEL_VALUE.test(name) && (slash < 0 || isObjectName(key.slice(0, slash)));
}

function holds({ key, operator, values }: Requirement, labels: Record<string, string>): boolean {
  const value = labels[key];
  const found = typeof value === 'string' && (values.length === 0 || values.includes(value));
  return found === (operator === 'In' || operator === 'Exists');
}

/** As Kubernetes: an empty selector matches everything, an absent or invalid one nothing. */
export function matches(selector: Selector | null | undefined, labels: Record<string, string>): boolean {
  const requirements = selector && requirementsOf(selector);
  return requirements?.every((requirement) => holds(requirement, labels)) ?? false;
}

export function isEmpty(selector: Selector): boolean {
  return requirementsOf(selector)?.length === 0;
}

/** As the Machine Config Operator: an empty selector matches nothing. */
export function mcoMatches(selector: Selector | null | undefined, labels: Record<string, string>): boolean {
  return !!selector && matches(selector, labels) && !isEmpty(selector);
}

/** The `labelSelector` of a list request. Undefined for an invalid selector, whose text must not reach a query. */
export function selectorQuery(selector: Selector): string | undefined {
  return requirementsOf(selector)
    ?.map(({ key, operator, values }) => {
      if (values.length === 0) return operator === 'Exists' ? key : `!${key}`;
      if (values.length === 1) return `${key}${operator === 'In' ? '=' : '!='}${values[0]}`;
      // The server's parser takes an empty value at the start of a set, but not twice in a row.
      return `${key} ${operator.toLowerCase()} (${distinct(values).sort().join(',')})`;
    })
    .join(',');
}
