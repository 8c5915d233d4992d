import { SKIP_RULES } from '../../functions/index.ts';
import type { Api } from '../../shared/cluster/api.ts';
import { hasReason } from '../../shared/errors.ts';
import { KnativeServices } from '../../shared/openshift/knative.ts';
import type { Resource } from '../../shared/openshift/meta.ts';
import { isGivenUp } from '../../shared/status/readiness.ts';
import { counted, printable } from '../../shared/text.ts';
import { type CommonOptions, connect } from '../connect.ts';
import {
  describeChoice,
  effectsOnNumaPools,
  effectsOnStops,
  listParts,
  say,
  warnOfArgoCd,
} from '../install/announce.ts';
import { type Choice, choose, type InstallFlags, refuseToStrandPools } from '../install/choose.ts';
import { LOCK_RIGHTS, whileLocked } from '../install/lock.ts';
import { buildManifests, ownVariablesOf, type WantedPart, wantedParts } from '../install/manifests.ts';
import { INSTALLED_KINDS, idOf, type Part, servedOf } from '../install/parts.ts';
import { requirePoolWrites } from '../install/pool-writes.ts';
import { requireKnative, requirePlaceFor, requireRights, rightsOn } from '../install/prerequisites.ts';
import { NO_CLUSTER, type Survey, surveyCluster } from '../install/survey.ts';
import { firstFindings, waitUntilReady } from '../install/wait.ts';
import type { PartWriter } from '../install/write.ts';
import { printReport } from '../output/report.ts';
import { warn } from '../output/terminal.ts';

type Options = CommonOptions & InstallFlags & { dryRun?: boolean; export?: boolean; wait: boolean };

interface Plan {
  survey: Survey;
  choice: Choice;
  wanted: WantedPart[];
  /** What is installed, and no longer belongs. */
  stale: Part[];
}

export async function install(options: Options): Promise<number> {
  if (options.export) return exportManifests(options);
  const api = connect(options);
  const served = await servedOf(api, INSTALLED_KINDS);
  requireKnative(served);
  const roles = served.filter(({ kind }) => kind.endsWith('Role'));
  await requireRights(api, [
    ...rightsOn(served, 'get', 'list', 'create', 'patch', 'delete'),
    ...rightsOn(roles, 'bind', 'escalate'),
    ...LOCK_RIGHTS,
  ]);
  if (options.dryRun) return showPlan(await planInstall(api, served, options));

  const { wanted, choice } = await whileLocked(api, async (writer) => {
    const plan = await planInstall(api, served, options, writer);
    await carryOut(plan, writer);
    return plan;
  });
  if (options.wait) return waitAndReport(api, wanted, choice);
  say('To see when the functions are ready: poolwarden status');
  return 0;
}

/** Says what it found and chose, and throws if something is missing. */
async function planInstall(api: Api, served: Resource[], options: Options, writer?: PartWriter): Promise<Plan> {
  const survey = await surveyCluster(api, served);
  const choice = choose(survey, options);
  refuseToStrandPools(survey, choice);
  const wanted = wantedParts(await buildManifests(choice, process.env), survey.functions);
  await requirePlaceFor(api, wanted, served, survey);
  if (choice.mode === 'enforce' && !choice.isHosted) await requirePoolWrites(api, options, { survey, wanted }, writer);
  say(...describeChoice(survey, choice));
  say(...describeOwnVariables(survey).map((what) => `You have set ${what}. That is kept.`));
  warnOfArgoCd(survey.functions, 'Commit the output of --export instead.');

  const ids = new Set(wanted.map(idOf));
  const stale = survey.installed.filter((part) => !ids.has(idOf(part)));
  say(...effectsOnStops(stale, survey.pools), ...(await effectsOnNumaPools(api, stale, survey.pools)));
  return { survey, choice, wanted, stale };
}

function showPlan({ survey, wanted, stale }: Plan): number {
  for (const { metadata } of survey.functions.filter(isGivenUp))
    say(`Knative has given up on Service ${metadata.name}. Unless this changes it, it would be made anew.`);
  listParts('apply', wanted);
  listParts('delete', stale);
  say('This was a dry run, so nothing was changed.');
  return 0;
}

async function carryOut({ wanted, stale }: Plan, writer: PartWriter): Promise<void> {
  for (const part of wanted) {
    await writer.apply(part);
    // After the apply, because a changed Service gets a new revision, which Knative does try.
    if (part.resource === KnativeServices && (await writer.renewIfGivenUp(part)))
      say(`Knative had given up on Service ${part.metadata.name}, so it was made anew.`);
  }
  await writer.remove(stale);
  say(
    `Applied ${counted(wanted.length, 'object')}.${stale.length > 0 ? ' These no longer belong, and were deleted:' : ''}`,
  );
  listParts('delete', stale);
}

async function waitAndReport(api: Api, parts: Part[], choice: Choice): Promise<number> {
  const problems = await waitUntilReady(api, parts);
  if (problems.length > 0) {
    say(
      ...problems,
      'Poolwarden is installed, but not ready. Remove the cause, and run this command again. ' +
        'If an upgrade has failed, give the image a new tag first.',
    );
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
  if (survey !== NO_CLUSTER) console.error(describeChoice(survey, choice).map(printable).join('\n'));
  for (const what of describeOwnVariables(survey))
    warn(`You have set ${what}. These manifests lack that, so add it before you apply them.`);
  process.stdout.write(manifests);
  return 0;
}

/** Only the rules' names are shown, because another value may be a password. */
function describeOwnVariables({ functions }: Survey): string[] {
  return functions.flatMap((service) =>
    ownVariablesOf(service, functions).map(
      ({ name, value }) =>
        `${name === SKIP_RULES.variable && value ? `${name}=${value}` : name} on function ${service.metadata.name}`,
    ),
  );
}
