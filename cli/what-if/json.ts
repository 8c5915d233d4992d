import type { WhatIfReport } from '../../shared/proposals/report/report.ts';
import { poolJson, remarksJson } from '../pools/json.ts';
import { proposalHeadline } from './words.ts';

export function reportJson(report: WhatIfReport): object {
  const { pools, fails, remarks, notChecked, removalsChecked, snapshot } = report;
  const outcome = { verdict: proposalHeadline(report), pools: pools.map(poolJson), fails };
  return { ...outcome, ...remarksJson(remarks), notChecked, removalsChecked, snapshot };
}
