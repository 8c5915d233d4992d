import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../sandbox/package-files.ts';
import { parseDocuments } from '../../shared/yaml.ts';
import { folderWithJson } from './files.ts';

/** Skips the test if the program is not on PATH. Under `.ci/run`, that fails it. */
export function needs(program, { skip }) {
  if (!spawnSync(program, ['--version']).error) return;
  const problem = `${program} is not on PATH, so the alerts were not tested with it. .ci/run fetches it.`;
  if (process.env.REQUIRE_PROMETHEUS) throw new Error(problem);
  console.warn(problem);
  skip(problem);
}

const ruleFile = join(packageRoot(), 'knative/components/alerts/rule.yaml');
export const shippedRules = parseDocuments(readFileSync(ruleFile, 'utf8'), ruleFile)[0].spec;

/** A folder for this test, with the shipped rules in `rules.json`, and each of `files` as JSON, which is YAML too. */
export function folderWithRules(files = {}) {
  return folderWithJson({ 'rules.json': shippedRules, ...files });
}

export function promtool(args, options) {
  const { status, stdout, stderr } = spawnSync('promtool', args, { encoding: 'utf8', ...options });
  return { status, output: stdout + stderr };
}
