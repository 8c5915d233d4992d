import type { ReadGrant } from '../../shared/engine/access.ts';
import { kindId, type Resource } from '../../shared/openshift/meta.ts';
import type { Settings } from '../../shared/settings.ts';

/** Which objects are worth taking from files. It follows from what the rules or a command declare that they read. */
export class WantedKinds {
  private readonly reads: ReadGrant[];
  private readonly settings: Settings;
  private readonly kinds: Map<string, Resource>;

  constructor(reads: ReadGrant[], settings: Settings) {
    this.reads = reads;
    this.settings = settings;
    this.kinds = new Map(reads.map(({ resource }) => [kindId(resource), resource]));
  }

  all(): Resource[] {
    return [...this.kinds.values()];
  }

  find(type: { apiVersion: string; kind: string }): Resource | undefined {
    return this.kinds.get(kindId(type));
  }

  /** For an object that lacks its `apiVersion`. */
  hasKindNamed(name: string): boolean {
    return this.all().some(({ kind }) => kind === name);
  }

  clusterScoped(): Resource[] {
    return this.all().filter(({ namespaced }) => !namespaced);
  }

  inNamespace(name: string): Resource[] {
    const reaches = ({ namespace, mattersIn }: ReadGrant): boolean => {
      if (namespace === undefined) return mattersIn?.(name) ?? true;
      return name === (typeof namespace === 'string' ? namespace : this.settings.get(namespace));
    };
    return this.reads.filter((read) => read.resource.namespaced && reaches(read)).map(({ resource }) => resource);
  }
}
