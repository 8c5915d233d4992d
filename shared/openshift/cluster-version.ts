import * as z from 'zod';
import { type Kind, listOf, metadata, section, text } from './meta.ts';

const clusterVersion = z.object({
  metadata,
  spec: section({ channel: text }),
  status: section({
    desired: section({ version: text, image: text }),
    /** The newest comes first. */
    history: listOf(z.object({ state: text, version: text })),
  }),
});
export type ClusterVersion = z.output<typeof clusterVersion>;

export const ClusterVersions: Kind<ClusterVersion> = {
  apiVersion: 'config.openshift.io/v1',
  kind: 'ClusterVersion',
  plural: 'clusterversions',
  schema: clusterVersion,
};
