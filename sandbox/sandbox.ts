import { join } from 'node:path';
import * as z from 'zod';
import { AUDIENCE, RETRY_ACCOUNT } from '../shared/http/authenticate.ts';
import { KnativeServices } from '../shared/openshift/knative.ts';
import { DEFAULT_NAMESPACE } from '../shared/settings.ts';
import type { Binaries } from './binaries.ts';
import { Client } from './client.ts';
import { ControlPlane } from './control-plane.ts';
import { installCrds, installManifests, kustomize } from './install.ts';
import { type Manifest, ref } from './manifest.ts';
import { packageRoot } from './package-files.ts';
import { temporaryFolder } from './processes.ts';
import { RunningFunction } from './running-function.ts';

const container = z.object({ env: z.array(z.object({ name: z.string(), value: z.string() })) });
const service = z.object({
  spec: z.object({
    template: z.object({ spec: z.object({ serviceAccountName: z.string(), containers: z.tuple([container]) }) }),
  }),
});

interface FunctionOptions {
  env?: NodeJS.ProcessEnv;
  /** In place of the API server's own address, such as a proxy's. */
  server?: string;
  /** In place of this Node and the built bundle. */
  command?: [string, string];
}

/** A real API server, with the shipped manifests applied and each function run under its own ServiceAccount. */
export class Sandbox {
  readonly binaries: Binaries;
  readonly controlPlane: ControlPlane;
  readonly folder: string;
  readonly admin: Client;
  readonly kubeconfig: string;
  /** What `install` has applied. */
  readonly manifests: Manifest[] = [];
  private readonly functions: RunningFunction[] = [];
  private readonly removeFolder: () => void;
  private identities = 0;

  private constructor(binaries: Binaries, controlPlane: ControlPlane, folder: ReturnType<typeof temporaryFolder>) {
    this.binaries = binaries;
    this.controlPlane = controlPlane;
    this.folder = folder.path;
    this.removeFolder = folder.remove;
    this.kubeconfig = controlPlane.kubeconfig('admin', controlPlane.adminToken);
    this.admin = new Client(this.kubeconfig, 'admin');
  }

  static async start(binaries: Binaries, crds: Manifest[]): Promise<Sandbox> {
    const folder = temporaryFolder();
    const controlPlane = new ControlPlane(binaries, folder.path);
    try {
      await controlPlane.start();
      const sandbox = new Sandbox(binaries, controlPlane, folder);
      await installCrds(sandbox.admin, crds);
      return sandbox;
    } catch (error) {
      await controlPlane.stop();
      folder.remove();
      throw error;
    }
  }

  async install(...overlays: string[]): Promise<void> {
    const folders = overlays.map((overlay) => join(packageRoot(), 'knative', 'overlays', overlay));
    const objects = (await Promise.all(folders.map((folder) => kustomize(this.binaries.kubectl, folder)))).flat();
    await installManifests(this.admin, objects);
    this.manifests.push(...objects);
  }

  /** A kubeconfig for a ServiceAccount. */
  async kubeconfigOf(account: string, namespace = DEFAULT_NAMESPACE, server?: string): Promise<string> {
    const token = await this.admin.mintToken(namespace, account);
    return this.controlPlane.kubeconfig(`${account}-${this.identities++}`, token, server);
  }

  /** Stands in for Knative Serving: the account and environment are those of the installed Service. */
  async startFunction(name: string, { env, server, command }: FunctionOptions = {}): Promise<RunningFunction> {
    const { spec } = service.parse(await this.admin.get(ref(KnativeServices, name, DEFAULT_NAMESPACE))).spec.template;
    const shipped = Object.fromEntries(spec.containers[0].env.map(({ name, value }) => [name, value]));
    const KUBECONFIG = await this.kubeconfigOf(spec.serviceAccountName, DEFAULT_NAMESPACE, server);
    const running = new RunningFunction(
      name,
      { POOLWARDEN_NAMESPACE: DEFAULT_NAMESPACE, KUBECONFIG, ...shipped, ...env },
      command,
    );
    this.functions.push(running);
    return running.ready;
  }

  retryToken(): Promise<string> {
    return this.admin.mintToken(DEFAULT_NAMESPACE, RETRY_ACCOUNT, [AUDIENCE]);
  }

  async stopFunctions(): Promise<void> {
    await Promise.all(this.functions.splice(0).map(({ child }) => child.stop()));
  }

  async stop(): Promise<void> {
    await this.stopFunctions();
    await this.controlPlane.stop();
    this.removeFolder();
  }
}

/** A client with the name of one of the cluster's own controllers, and the right to do anything. */
export async function controllerClient(sandbox: Sandbox, namespace: string, name: string): Promise<Client> {
  await sandbox.admin.apply(
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace } },
    {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRoleBinding',
      metadata: { name: `stand-in-${namespace}-${name}` },
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ kind: 'ServiceAccount', name, namespace }],
    },
  );
  return new Client(await sandbox.kubeconfigOf(name, namespace), name);
}
