import type { FileReader } from '../../shared/cluster/file-reader.ts';
import { EVERY_KEY, type Report, toResult } from '../../shared/engine/report.ts';
import type { Rule } from '../../shared/engine/rule.ts';
import { commonVerdict } from '../../shared/engine/verdict.ts';
import { resourceName } from '../../shared/openshift/meta.ts';

/**
 * A rule takes its keys from the objects that could be read, and so cannot know of a pool whose file is unreadable.
 * This adds a result for those, so that good news about the others does not pass for all clear.
 */
export function withUnreadKeys(report: Report, rules: Rule[], files: FileReader, name: string | undefined): Report {
  const results = rules.flatMap((rule) => {
    const own = report.results.filter((result) => result.rule === rule.name);
    const doesNotApply = own.some(({ reason }) => reason === 'NotChecked') && !files.hasGap(rule.requiredKind);
    const kind = [rule.keyKind, rule.requiredKind].find((candidate) => files.hasGap(candidate));
    if (!kind || doesNotApply) return own;

    const found = own.filter(({ reason }) => reason !== 'NotChecked' && reason !== 'NotFound');
    if (name !== undefined && found.length > 0) return own;
    const message = `Some files of ${kind.plural} cannot be read. Add the output of: oc get ${resourceName(kind)} -o yaml`;
    return [...found, toResult(rule, name ?? EVERY_KEY, commonVerdict('NotCollected', message))];
  });
  return { ...report, results };
}
