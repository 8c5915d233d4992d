import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import * as z from 'zod';
import { distinct } from '../shared/data.ts';
import { hasStatus } from '../shared/errors.ts';
import { parseDocuments } from '../shared/yaml.ts';
import { allowMissing, type Client } from './client.ts';
import { type Manifest, manifest } from './manifest.ts';
import { namespace } from './objects/machine-config.ts';
import { waitFor } from './processes.ts';

export async function kustomize(kubectl: string, folder: string): Promise<Manifest[]> {
  const options = { env: { ...process.env, KUBECONFIG: '/dev/null' }, maxBuffer: 16 * 1024 * 1024 };
  const { stdout } = await promisify(execFile)(kubectl, ['kustomize', folder], options);
  return parseDocuments(stdout, folder).map((document) => manifest.parse(document));
}

const crdSpec = z.object({
  group: z.string(),
  names: z.object({ plural: z.string() }),
  versions: z.array(z.object({ name: z.string() })),
});

export async function installCrds(admin: Client, crds: Manifest[]): Promise<void> {
  await Promise.all(crds.map(({ status: _, ...crd }) => admin.apply(crd)));
  for (const { group, names, versions } of crds.map((crd) => crdSpec.parse(crd.spec))) {
    const root = `/apis/${group}/${versions[0]?.name}`;
    await waitFor(`${names.plural} to be served`, async () => {
      const answers = [root, `${root}/${names.plural}`].map((path) => admin.api.call('GET', path).catch(allowMissing));
      const [discovered, listed] = await Promise.all(answers);
      return listed && JSON.stringify(discovered ?? '').includes(`"${names.plural}"`);
    });
  }
}

/** Also makes the namespaces that OpenShift and the NUMA operator would have made. */
export async function installManifests(admin: Client, objects: Manifest[]): Promise<void> {
  await admin.apply(...distinct(objects.flatMap(({ metadata }) => metadata.namespace ?? [])).map(namespace));
  await admin.apply(...objects);
  await policiesInForce(admin);
}

/**
 * Waits until every admission policy is in force. The API server loads policies in the background, so this creates one
 * more as a probe. When the probe refuses a request, every earlier change has been loaded too.
 */
export async function policiesInForce(admin: Client): Promise<void> {
  const name = `sandbox-probe-${Date.now()}`;
  const head = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name } };
  const rule = { apiGroups: [''], apiVersions: ['v1'], resources: ['limitranges'], operations: ['CREATE'] };
  const validations = [{ expression: `object.metadata.name != '${name}'` }];
  const probe = [
    { ...head, kind: 'ValidatingAdmissionPolicy', spec: { matchConstraints: { resourceRules: [rule] }, validations } },
    { ...head, kind: 'ValidatingAdmissionPolicyBinding', spec: { policyName: name, validationActions: ['Deny'] } },
  ];
  await admin.apply(...probe);
  await waitFor('the admission policies to load', () =>
    admin.api.call('POST', '/api/v1/namespaces/default/limitranges?dryRun=All', { body: { metadata: { name } } }).then(
      () => false,
      (error: unknown) => hasStatus(error, 422),
    ),
  );
  for (const object of probe) await admin.remove(object);
}
