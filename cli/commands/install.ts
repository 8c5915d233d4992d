import type { Api } from '../../shared/cluster/api.ts';
import { hasReason } from '../../shared/errors.ts';
import { KnativeServices } from '../../shared/openshift/knative.ts';
import { isGivenUp } from '../../shared/status/readiness.ts';
import { counted } from '../../shared/text.ts';
import { type CommonOptions, connect } from '../connect.ts';
import { buildManifests } from '../install/build.ts';
import { type Choice, choose, describeChoice, type InstallFlags, refuseToStrandPools } from '../install/choose.ts';
import { firstFindings } from '../install/first-findings.ts';
import { idOf, type Part } from '../install/installed.ts';
import { INSTALLED_KINDS, servedOf } from '../install/kinds.ts';
import { requireRights, rightsOn } from '../install/rights.ts';
import { listParts, say } from '../install/say.ts';
import { NO_CLUSTER, surveyCluster } from '../install/survey.ts';
import { waitUntilReady } from '../install/wait.ts';
import { requireKnative, requirePlaceFor, wantedParts } from '../install/wanted.ts';
import { applyPart, removeParts } from '../install/write.ts';
import { printReport } from '../output/report.ts';
import { warn } from '../output/warn.ts';

type Options = CommonOptions & InstallFlags & { dryRun?: boolean; export?: boolean; wait: boolean };

export async function install(options: Options): Promise<number> {
  if (options.export) return exportManifests(options);
  const api = connect(options);
  const served = await servedOf(api, INSTALLED_KINDS);
  requireKnative(served);
  const roles = served.filter(({ kind }) => kind.endsWith('Role'));
  await requireRights(api, [
    ...rightsOn(served, 'list', 'create', 'patch', 'delete'),
    ...rightsOn(roles, 'bind', 'escalate'),
  ]);

  const survey = await surveyCluster(api, served);
  const choice = choose(survey, options);
  refuseToStrandPools(survey, choice);
  const wanted = wantedParts(await buildManifests(choice, process.env), survey.functions);
  requirePlaceFor(wanted, served, survey);
  say(...describeChoice(survey, choice));
  if (survey.functions.some(({ metadata }) => metadata.managedFields.some(({ manager }) => manager.includes('argocd'))))
    warn('Argo CD manages these functions, and may undo this. Commit the output of --export instead.');

  const ids = new Set(wanted.map(idOf));
  const stale = survey.installed.filter((part) => !ids.has(idOf(part)));
  const givenUp = survey.functions.filter(isGivenUp).map(({ metadata }) => ({ resource: KnativeServices, metadata }));
  for (const { metadata } of givenUp) say(`Knative has given up on Service ${metadata.name}, so it is made anew.`);
  if (options.dryRun) {
    listParts('apply', wanted);
    listParts('delete', stale);
    say('This was a dry run, so nothing was changed.');
    return 0;
  }

  for (const part of wanted) {
    // Right before its apply, so that an interruption loses no other function's settings.
    await removeParts(
      api,
      givenUp.filter((each) => idOf(each) === idOf(part)),
    );
    await applyPart(api, part);
  }
  await removeParts(api, stale);
  say(
    `Applied ${counted(wanted.length, 'object')}${stale.length > 0 ? `, and deleted ${stale.length} that no longer belong` : ''}.`,
  );
  if (options.wait) return waitAndReport(api, wanted, choice);
  say('To see when the functions are ready: poolwarden status');
  return 0;
}

async function waitAndReport(api: Api, parts: Part[], choice: Choice): Promise<number> {
  const problems = await waitUntilReady(api, parts);
  if (problems.length > 0) {
    say(...problems, 'Poolwarden is installed, but not ready. It is safe to run this command again.');
    return 1;
  }
  say('The functions and their event sources are ready.');
  const findings = await firstFindings(api, choice);
  if (findings.results.length === 0) say('A dry run of their rules finds nothing to report.');
  else {
    say('A dry run of their rules finds this:', '');
    printReport(findings);
  }
  if (choice.mode === 'observe') say('', 'They only report. To let them make repairs: poolwarden install --enforce');
  return 0;
}

/** Only the manifests go to standard output. */
async function exportManifests(options: Options): Promise<number> {
  let survey = NO_CLUSTER;
  try {
    const api = connect(options);
    survey = await surveyCluster(api, await servedOf(api, INSTALLED_KINDS));
  } catch (error) {
    if (!hasReason(error, 'NoCluster') || options.kubeconfig || options.context) throw error;
    warn(
      `${error.message} No cluster was read, so these manifests are for OpenShift 4.19 or later, and follow only the flags.`,
    );
  }
  const choice = choose(survey, options);
  refuseToStrandPools(survey, choice);
  const manifests = await buildManifests(choice, process.env);
  if (survey !== NO_CLUSTER) for (const sentence of describeChoice(survey, choice)) warn(sentence);
  process.stdout.write(manifests);
  return 0;
}
