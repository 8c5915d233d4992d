import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { accessSync, constants, linkSync, mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { messageOf, PoolwardenError } from '../shared/errors.ts';
import { Child, temporaryFolder } from './processes.ts';

const NAMES = ['etcd', 'kube-apiserver', 'kubectl'] as const;
export type Binaries = Record<(typeof NAMES)[number], string>;

const CONDA_PACKAGES = ['kubernetes-server=1.34', 'kubernetes-client=1.34', 'etcd'];

/**
 * Looks for the binaries in KUBEBUILDER_ASSETS, on PATH and in Poolwarden's cache. If they are not there, it fills the
 * cache from conda-forge, or else from the envtest release.
 */
export async function findBinaries(
  env: NodeJS.ProcessEnv,
  tell: (news: string) => void,
  release: Release | undefined = releaseForThisMachine(),
): Promise<Binaries> {
  const path = (env.PATH ?? '').split(delimiter).filter(Boolean);
  const cacheRoot = join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'poolwarden');
  const cache = join(cacheRoot, 'kubernetes-1.34');
  const assets = env.KUBEBUILDER_ASSETS ? [env.KUBEBUILDER_ASSETS] : [];
  const found = binariesIn([...assets, ...path]) ?? binariesIn([cache]);
  if (found) return found;

  const conda = ['micromamba', 'mamba', 'conda'].map((name) => which(name, path)).find(Boolean);
  const sources = [
    {
      name: 'conda-forge',
      fetch: conda && ((folder: string) => installWithConda(conda, folder, env)),
      lack: 'micromamba, mamba and conda were not found on PATH',
    },
    {
      name: 'the envtest release',
      fetch: release && ((folder: string) => downloadRelease(release, folder)),
      lack: 'no release exists for this operating system and processor',
    },
  ];
  const failures: string[] = [];
  for (const { name, fetch, lack } of sources) {
    try {
      if (!fetch) throw new Error(lack);
      tell(`Downloading etcd, kube-apiserver and kubectl from ${name}. They are cached for later runs...`);
      return await fillCache(cacheRoot, cache, fetch);
    } catch (error) {
      const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : '';
      failures.push(`  ${name}: ${messageOf(error)}${cause}`);
    }
  }
  const cure =
    'Put the three programs on PATH, or set KUBEBUILDER_ASSETS to a folder that has them, or install micromamba. Then try again.';
  throw new PoolwardenError(
    'Sandbox',
    [`The sandbox needs ${NAMES.join(', ')}, but could not find or download them.`, ...failures, cure].join('\n'),
  );
}

/** The cache folder is renamed into place at the end, so an interrupted download leaves no half-filled cache. */
async function fillCache(root: string, cache: string, fetch: (folder: string) => Promise<void>): Promise<Binaries> {
  mkdirSync(root, { recursive: true });
  const work = temporaryFolder(root);
  try {
    const fetched = join(work.path, 'fetched');
    const staged = join(work.path, 'staged');
    await fetch(fetched);
    mkdirSync(staged);
    for (const name of NAMES) linkSync(realpathSync(join(fetched, 'bin', name)), join(staged, name));
    if (!binariesIn([cache])) {
      rmSync(cache, { recursive: true, force: true });
      renameSync(staged, cache);
    }
  } finally {
    work.remove();
  }
  const binaries = binariesIn([cache]);
  if (!binaries) throw new Error(`the programs that were downloaded to ${cache} cannot be run`);
  return binaries;
}

async function installWithConda(conda: string, prefix: string, env: NodeJS.ProcessEnv): Promise<void> {
  const flags = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  const child = new Child(conda, ['create', ...flags, ...CONDA_PACKAGES], env);
  if ((await child.exited) !== 0) throw new Error(`${conda} failed: ${child.tail.trim().slice(-500)}`);
}

function binariesIn(folders: string[]): Binaries | undefined {
  const [etcd, apiServer, kubectl] = NAMES.map((name) => which(name, folders));
  return etcd && apiServer && kubectl ? { etcd, 'kube-apiserver': apiServer, kubectl } : undefined;
}

function which(name: string, folders: string[]): string | undefined {
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

interface Release {
  url: string;
  sha512: string;
}

const VERSION = 'v1.34.1';
const DOWNLOAD_LIMIT_MS = 600_000;

// As published in envtest-releases.yaml of kubernetes-sigs/controller-tools.
const SHA512: Record<string, string> = {
  'darwin-amd64':
    'd9e0464dc1708c36ab41147b5e364c8b8e201eafc14c299dcbe58ebeaa82c651b8e834647167a951ded8c6d08c616aadbae1673a54743f9c8fa15a278c78c0c0',
  'darwin-arm64':
    '43d7c10b74100d20044df7c73be03e26f8243a9cb7c1d3035e581ee7bb0c7ffcaf759b9e182186b5bb2f47d1608835414ca443181a02d9ecb6c9cf04b43e3809',
  'linux-amd64':
    'c5e7c237ae18a8c65d0df1214b864ecd19aa9ff4f1383dbd477c202546d778c0f74efe15750ec38f57d8de26ba17cd62f404446cdd3c975399a5d4589de35cdd',
  'linux-arm64':
    'bf13d2456183e66d084e28e1c9eed6a408fb77a06d8d1fd0461a7d9bc0c90b63d29ea67870b28f80d1f992acb026007d6f43987753c859c81d6a78bc1ca2c903',
};

function releaseForThisMachine(): Release | undefined {
  const platform = `${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`;
  const sha512 = SHA512[platform];
  const base = 'https://github.com/kubernetes-sigs/controller-tools/releases/download';
  return sha512 ? { url: `${base}/envtest-${VERSION}/envtest-${VERSION}-${platform}.tar.gz`, sha512 } : undefined;
}

/** Puts the binaries in `folder`/bin. Nothing is unpacked unless the checksum matches. */
async function downloadRelease({ url, sha512 }: Release, folder: string): Promise<void> {
  const response = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_LIMIT_MS) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  const bytes = Buffer.from(await response.arrayBuffer());
  if (createHash('sha512').update(bytes).digest('hex') !== sha512) throw new Error(`${url} has the wrong checksum`);
  const archive = join(folder, 'envtest.tar.gz');
  mkdirSync(join(folder, 'bin'), { recursive: true });
  writeFileSync(archive, bytes);
  execFileSync('tar', ['-xzf', archive, '-C', join(folder, 'bin'), '--strip-components', '2']);
}
