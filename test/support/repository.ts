import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { bytesOf, folderWith } from './files.ts';
import { gate } from './gate.ts';
import { cluster, named } from './what-if.ts';

/** A Git repository with an overlay, whose main branch is what the small cluster runs. The real kubectl builds it. */
export function repositoryWith(kubectl, more = {}) {
  const root = folderWith({
    'base/kustomization.yaml': { resources: ['args.yaml'] },
    'base/args.yaml': named(cluster, '50-args'),
    'east/kustomization.yaml': { resources: ['../base'] },
    'plain/args.yaml': named(cluster, '50-args'),
    '.gitattributes': '* export-ignore\n',
    ...more,
  });
  const [bin, scratch] = [folderWith({}), folderWith({})];
  symlinkSync(kubectl, join(bin, 'kubectl'));
  symlinkSync(execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim(), join(bin, 'git'));
  const env = { PATH: bin, HOME: scratch, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args) =>
    execFileSync(
      'git',
      ['-c', 'user.name=t', '-c', 'user.email=t@example.com', '-c', 'protocol.file.allow=always', ...args],
      {
        cwd: root,
        // `git submodule` is a shell script.
        env: { ...env, PATH: process.env.PATH },
        stdio: 'pipe',
        encoding: 'utf8',
      },
    );
  const commit = () => git('add', '-A') + git('commit', '-qm', 'a change');
  git('init', '-qb', 'main');
  commit();
  git('checkout', '-qb', 'change');
  git('commit', '--allow-empty', '-qm', 'the branch begins');
  return {
    root,
    env,
    git,
    commit,
    write: (path, content) => {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), bytesOf(content));
    },
    ask: (path, baseRef = 'main') => gate([join(root, path)], undefined, { env, baseRef }),
  };
}
