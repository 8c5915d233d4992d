import { type CommonOptions, clusterRuntime, connect } from '../connect.ts';
import { finish, runSelection } from '../rule-runs/run-selection.ts';
import type { Selection } from '../rule-runs/selection.ts';

export async function run(selection: Selection, options: CommonOptions & { force?: boolean }): Promise<number> {
  return finish(await runSelection(clusterRuntime(connect(options)), selection, { force: options.force }), options);
}
