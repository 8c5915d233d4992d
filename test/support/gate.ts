import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { vi } from 'vitest';
import { exitCodeOf } from '../../cli/commands/what-if.ts';
import { reportJson } from '../../cli/what-if/formats.ts';
import { readProposal } from '../../cli/what-if/read-proposal.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { readReport } from '../../shared/proposals/report/report.ts';
import { folderWith } from './files.ts';
import { clusterOf } from './memory.ts';
import { cluster } from './what-if.ts';

/** A folder with these files, and with links to the given targets. */
export function folderWithLinks(files, links = {}) {
  const folder = folderWith(files);
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    symlinkSync(target, join(folder, name));
  }
  return folder;
}

/** What `what-if --fail-on reboot` makes of these paths on the small cluster: its exit code, and all that it says. */
export async function gate(paths, base?, { env = { PATH: '/nonexistent' }, baseRef = undefined } = {}) {
  const stderr = vi.spyOn(console, 'error').mockImplementation(() => {});
  try {
    const report = await readReport(await readProposal(paths, { base, baseRef }, env), clusterOf(cluster), {
      context: null,
    });
    return { code: exitCodeOf(report, 'reboot'), said: JSON.stringify(reportJson(report)) };
  } catch (error) {
    if (error instanceof PoolwardenError) return { code: 2, said: error.message };
    throw error;
  } finally {
    stderr.mockRestore();
  }
}
