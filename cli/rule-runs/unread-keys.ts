import type { FileReader } from '../../shared/cluster/file-reader.ts';
import { EVERY_KEY, type Report, toResult } from '../../shared/engine/report.ts';
import type { Rule } from '../../shared/engine/rule.ts';
import { commonVerdict, endedIn } from '../../shared/engine/verdict.ts';
import { describeUnreadableFiles } from '../files/unreadable-files.ts';

/**
 * A rule checks only the objects that could be read, so it does not know about a pool whose file is unreadable. This
 * adds a `NotCollected` result that represents such objects.
 */
export function withUnreadKeys(report: Report, rules: Rule[], files: FileReader, name: string | undefined): Report {
  const results = rules.flatMap((rule) => {
    const own = report.results.filter((result) => result.rule === rule.name);
    const doesNotApply = own.some((each) => endedIn(each, 'NotChecked')) && !files.hasGap(rule.requiredKind);
    const kind = [rule.keyKind, rule.requiredKind].find((candidate) => files.hasGap(candidate));
    if (!kind || doesNotApply) return own;

    const found = own.filter((each) => !endedIn(each, 'NotChecked', 'NotFound'));
    if (name !== undefined && found.length > 0) return own;
    const message = describeUnreadableFiles(kind);
    return [...found, toResult(rule, name ?? EVERY_KEY, commonVerdict('NotCollected', message))];
  });
  return { ...report, results };
}
