import { ruleReads } from '../../functions/index.ts';
import { endedIn } from '../../shared/engine/verdict.ts';
import { type CommonOptions, clusterRuntime, connect, filesRuntime, settings } from '../connect.ts';
import { loadFiles } from '../files/load.ts';
import { WantedKinds } from '../files/wanted-kinds.ts';
import { warn } from '../output/terminal.ts';
import { finish, runSelection, withUnreadKeys } from '../rule-runs/run-selection.ts';
import type { Selection } from '../rule-runs/selection.ts';

export async function plan(selection: Selection, options: CommonOptions & { filename?: string[] }): Promise<number> {
  const files = options.filename && (await loadFiles(options.filename, new WantedKinds(ruleReads, settings)));
  const runtime = files ? filesRuntime(files) : clusterRuntime(connect(options), { dryRun: true });
  const rules = selection.routes.map(({ rule }) => rule).filter(({ name }) => !runtime.skippedRules.includes(name));
  const ofKnownKeys = await runSelection(runtime, selection, { dryRun: true });
  const report = files ? withUnreadKeys(ofKnownKeys, rules, files, selection.name) : ofKnownKeys;

  const { results } = report;
  const checkedNothing = results.filter((each) => endedIn(each, 'NotChecked')).length === rules.length;
  if (checkedNothing) warn('No rule could be checked, so nothing is known about the cluster.');
  const needsAttention = results.some(
    (each) => each.writes.length > 0 || endedIn(each, 'NotCollected', 'NotYetRendered'),
  );
  return finish(report, options) || Number(checkedNothing || needsAttention);
}

export async function run(selection: Selection, options: CommonOptions & { force?: boolean }): Promise<number> {
  return finish(await runSelection(clusterRuntime(connect(options)), selection, { force: options.force }), options);
}
