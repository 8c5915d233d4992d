import type { KubeObject } from '../../openshift/meta.ts';

/** What an operator makes of an object. */
export interface Generation {
  /** The text of each file, by its path. `file-forms.ts` says when two texts come to the same bytes. */
  files: Record<string, string>;
  /** Why the operator refuses the object, each as whole sentences. Then there are no files. */
  refusals: string[];
  /** Set if Poolwarden cannot tell what is generated. It continues the words "the cost is unknown, because". */
  doubt?: string;
}

/** A rendered config of the pool, which tells the release. */
export type Release = KubeObject | undefined;

export function sentences(...candidates: (string | false | undefined)[]): string[] {
  return candidates.filter((each): each is string => !!each);
}
