import type { Cluster } from '@kubernetes/client-node/dist/config_types.js';
import * as z from 'zod';
import { flag, listOf, text } from '../../openshift/meta.ts';
import { fieldsOf, type KubeconfigEntry } from './kubeconfig.ts';

const PLUGIN_EXTENSION = 'client.authentication.k8s.io/exec';

/** What a login plugin with `provideClusterInfo` is told about the cluster. */
export function clusterInfo(cluster: Cluster, entry: KubeconfigEntry, ca: string | undefined): object {
  const extensions = listOf(z.object({ name: text, extension: z.unknown().optional() }));
  const fields = fieldsOf(entry, z.object({ server: text, extensions, 'disable-compression': flag }));
  return {
    server: fields.server,
    'tls-server-name': cluster.tlsServerName || undefined,
    'insecure-skip-tls-verify': cluster.skipTLSVerify || undefined,
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    'proxy-url': cluster.proxyUrl || undefined,
    'disable-compression': fields['disable-compression'] || undefined,
    config: fields.extensions.find(({ name }) => name === PLUGIN_EXTENSION)?.extension ?? null,
  };
}
