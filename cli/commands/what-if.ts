import type { ClusterChoice } from '../../shared/cluster/credentials.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { PartlyReadable } from '../../shared/cluster/object-source.ts';
import type { ReadGrant } from '../../shared/engine/access.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import type { FailOn } from '../../shared/pools/outlook/judge.ts';
import type { OutlookOptions } from '../../shared/pools/outlook/outlook.ts';
import { withPoliciesOpened } from '../../shared/proposals/policies/open.ts';
import { kindsIn, type Proposal } from '../../shared/proposals/present.ts';
import { kindsToRead } from '../../shared/proposals/report/read-present.ts';
import { proposalMeets, readReport, type WhatIfReport } from '../../shared/proposals/report/report.ts';
import { connect } from '../connect.ts';
import { describeUnreadableFiles } from '../files/warnings.ts';
import { historyIfReadable } from '../history/store.ts';
import { printJson } from '../output/terminal.ts';
import { loadDump } from '../pools/looks.ts';
import { asMarkdown, asText, reportJson } from '../what-if/formats.ts';
import { type ProposalArguments, readProposal } from '../what-if/read-proposal.ts';

interface WhatIfOptions extends ClusterChoice, ProposalArguments {
  filename?: string[];
  failOn?: FailOn | 'unscheduled';
  minutesPerNode?: number;
  output?: 'text' | 'json' | 'markdown';
}

export async function whatIf(paths: string[], options: WhatIfOptions): Promise<number> {
  const { base, delete: deleted = [], filename, failOn, output } = options;
  if (paths.length + deleted.length === 0) throw new PoolwardenError('BadUsage', NO_CHANGE);
  if ((base || options.baseRef !== undefined) && paths.length === 0) throw new PoolwardenError('BadUsage', ONLY_BASE);
  if ([paths, base, filename].filter((list) => list?.includes('-')).length > 1)
    throw new PoolwardenError('BadUsage', 'Standard input can be read only once. Put the other input in a file.');

  const proposal = await readProposal(paths, options, process.env);
  const report = await (filename ? askFiles(proposal, filename, options) : askCluster(proposal, options));
  if (output === 'json') printJson(reportJson(report));
  else console.log((output === 'markdown' ? asMarkdown : asText)(report));
  return exitCodeOf(report, failOn);
}

export function exitCodeOf(report: WhatIfReport, failOn: WhatIfOptions['failOn']): number {
  return Number(report.fails || (!!failOn && proposalMeets(failOn, report)));
}

function askCluster(proposal: Proposal, options: WhatIfOptions): Promise<WhatIfReport> {
  const api = connect(options);
  const historyOf: OutlookOptions['historyOf'] = (pool) => historyIfReadable(api, pool);
  return readReport(proposal, new PartlyReadable(new LiveReader(api)), {
    context: api.context,
    minutesPerNode: options.minutesPerNode,
    historyOf,
  });
}

async function askFiles(proposal: Proposal, paths: string[], { minutesPerNode }: WhatIfOptions): Promise<WhatIfReport> {
  const reads = kindsToRead(kindsIn(withPoliciesOpened(proposal)), false).map(
    (resource): ReadGrant => ({ resource, verbs: ['list'] }),
  );
  const files = await loadDump(paths, reads);
  if (files.hasGap(Pools)) throw new PoolwardenError('NotCollected', describeUnreadableFiles(Pools));
  return readReport(proposal, files, { context: null, minutesPerNode });
}

const NO_CHANGE =
  'There is no change to check. Give the proposal as a file, as a folder, or as - for standard input. ' +
  'To check a deletion, use --delete.';

const ONLY_BASE =
  'The base has only the files as they are before the change. ' +
  'You must also give the files as they are after the change.';
