import type { KnativeService } from '../../shared/openshift/knative.ts';
import { printable } from '../../shared/text.ts';
import { describeWrite } from '../output/report.ts';
import { warn } from '../output/warn.ts';
import type { Part } from './installed.ts';

/** Each on a line of its own. They are not wrapped, so that a command in one can be copied. */
export function say(...sentences: string[]): void {
  for (const sentence of sentences) console.log(printable(sentence));
}

export function listParts(verb: 'apply' | 'delete', parts: Part[]): void {
  for (const { resource, metadata } of parts)
    console.log(`  ${describeWrite({ ...metadata, verb, kind: resource.kind })}`);
}

export function warnOfArgoCd(functions: KnativeService[], advice: string): void {
  if (functions.some(({ metadata }) => metadata.managedFields.some(({ manager }) => manager.includes('argocd'))))
    warn(`Argo CD manages these functions, and may undo this. ${advice}`);
}
