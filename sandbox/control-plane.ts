import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { PoolwardenError } from '../shared/errors.ts';
import type { Binaries } from './binaries.ts';
import { Client } from './client.ts';
import { Child, waitFor } from './processes.ts';

const ADMIN_USER = 'admin';
const READY_LIMIT_MS = 120_000;

// Writes are logged with their objects, so that a test can tell what a function did, and to what.
const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  omitManagedFields: true,
  rules: [
    {
      level: 'None',
      users: ['system:apiserver', ADMIN_USER],
      verbs: ['create', 'update', 'patch', 'delete', 'watch', 'list'],
    },
    { level: 'None', users: ['system:apiserver'] },
    { level: 'RequestResponse', verbs: ['patch', 'delete'] },
    { level: 'Metadata' },
  ],
};

/** A real etcd and kube-apiserver on loopback, with no controllers and no nodes. */
export class ControlPlane {
  readonly adminToken: string = randomUUID();
  readonly auditLog: string;
  readonly caFile: string;
  url = '';
  private readonly binaries: Binaries;
  private readonly folder: string;
  private etcd: Child | undefined;
  private apiServer: Child | undefined;
  private etcdUrl = '';

  constructor(binaries: Binaries, folder: string) {
    this.binaries = binaries;
    this.folder = folder;
    this.auditLog = join(folder, 'audit.log');
    this.caFile = join(folder, 'apiserver.crt');
  }

  async start(): Promise<void> {
    const [client, peer, secure] = await freePorts(3);
    this.etcdUrl = `http://127.0.0.1:${client}`;
    this.url = `https://127.0.0.1:${secure}`;
    const peerUrl = `http://127.0.0.1:${peer}`;
    const flags = [
      `--data-dir=${join(this.folder, 'etcd')}`,
      `--listen-client-urls=${this.etcdUrl}`,
      `--advertise-client-urls=${this.etcdUrl}`,
      `--listen-peer-urls=${peerUrl}`,
      `--initial-advertise-peer-urls=${peerUrl}`,
      `--initial-cluster=default=${peerUrl}`,
    ];
    // etcd 3.4 starts on Arm only when told to.
    this.etcd = new Child(this.binaries.etcd, flags, {
      ETCD_UNSUPPORTED_ARCH: process.arch === 'arm64' ? 'arm64' : undefined,
    });

    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    this.write('accounts.key', privateKey.export({ type: 'pkcs1', format: 'pem' }).toString());
    this.write('tokens.csv', `${this.adminToken},${ADMIN_USER},1,system:masters\n`);
    this.write('audit-policy.json', JSON.stringify(AUDIT_POLICY));
    await this.startApiServer();
  }

  async startApiServer(): Promise<void> {
    const flags = [
      `--etcd-servers=${this.etcdUrl}`,
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      `--secure-port=${new URL(this.url).port}`,
      '--endpoint-reconciler-type=none',
      '--service-cluster-ip-range=172.30.0.0/16',
      `--cert-dir=${this.folder}`,
      '--authorization-mode=RBAC',
      `--token-auth-file=${join(this.folder, 'tokens.csv')}`,
      '--service-account-issuer=https://kubernetes.default.svc',
      `--service-account-key-file=${join(this.folder, 'accounts.key')}`,
      `--service-account-signing-key-file=${join(this.folder, 'accounts.key')}`,
      '--allow-privileged',
      '--disable-admission-plugins=ServiceAccount',
      '--enable-admission-plugins=OwnerReferencesPermissionEnforcement',
      `--audit-policy-file=${join(this.folder, 'audit-policy.json')}`,
      `--audit-log-path=${this.auditLog}`,
      '--audit-log-maxsize=2000',
    ];
    this.apiServer = new Child(this.binaries['kube-apiserver'], flags, {});
    const admin = new Client(this.kubeconfig('probe', this.adminToken), ADMIN_USER);
    await waitFor('kube-apiserver to be ready', () => this.isReady(admin), READY_LIMIT_MS);
  }

  /** Restarts the API server with a new CA, which replaces the old one in `caFile`. */
  async rotateCa(): Promise<void> {
    await this.stopApiServer();
    // The API server makes its own certificate and CA if it finds none.
    for (const file of [this.caFile, join(this.folder, 'apiserver.key')]) rmSync(file);
    await this.startApiServer();
  }

  async stopApiServer(): Promise<void> {
    await this.apiServer?.stop();
  }

  async stop(): Promise<void> {
    await Promise.all([this.stopApiServer(), this.etcd?.stop()]);
  }

  /** Writes a kubeconfig that reads its token from `<name>.token` beside it, as a pod reads a projected one. */
  kubeconfig(name: string, token: string, server = this.url): string {
    const cluster = { server, ...(server.startsWith('https:') && { 'certificate-authority': this.caFile }) };
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'sandbox', cluster }],
      users: [{ name, user: { tokenFile: this.write(`${name}.token`, token) } }],
      contexts: [{ name: 'sandbox', context: { cluster: 'sandbox', user: name } }],
      'current-context': 'sandbox',
    };
    return this.write(`${name}.kubeconfig`, JSON.stringify(config));
  }

  private async isReady(admin: Client): Promise<boolean> {
    const dead = [this.etcd, this.apiServer].find((child) => child?.hasExited);
    if (dead) throw new PoolwardenError('Sandbox', `${dead.process.spawnfile} stopped while starting:\n${dead.tail}`);
    return (await admin.api.call('GET', '/readyz').catch(() => undefined)) === 'ok';
  }

  private write(name: string, content: string): string {
    const file = join(this.folder, name);
    writeFileSync(file, content, { mode: 0o600 });
    return file;
  }
}

async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}
