import { type Resource, resourceName } from '../../shared/openshift/meta.ts';

/** Commands report unreadable files, so that good news about the other objects is not taken to mean that all is well. */
export function describeUnreadableFiles(resource: Resource): string {
  return `Some files of ${resource.plural} cannot be read, so Poolwarden cannot check the objects in them. Add the output of: oc get ${resourceName(resource)} -o yaml`;
}
