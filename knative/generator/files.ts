import { dump } from 'js-yaml';
import { functions } from '../../functions/index.ts';
import type { KnativeFunction } from '../../shared/engine/function.ts';
import { functionPolicies, functionRbac } from './access.ts';
import { componentLabel, type Document } from './documents.ts';
import { apiServerSources, functionService, functionSources } from './service.ts';

const HEADER = '# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.\n';

function render(documents: object[]): string {
  // The round trip drops what is undefined, and with it the anchors that shared objects would get.
  return (
    HEADER + documents.map((document) => dump(JSON.parse(JSON.stringify(document)), { lineWidth: 110 })).join('---\n')
  );
}

function labelled(document: Document, fn: KnativeFunction): Document {
  const labels = { ...componentLabel(fn.name), ...document.metadata.labels };
  return { ...document, metadata: { ...document.metadata, labels } };
}

function component(fn: KnativeFunction, folder: string, files: Record<string, Document[]>): [string, string][] {
  const kustomization = {
    apiVersion: 'kustomize.config.k8s.io/v1alpha1',
    kind: 'Component',
    resources: Object.keys(files),
  };
  return [
    ...Object.entries(files).map(([file, documents]): [string, string] => [
      `${folder}/${file}`,
      render(documents.map((document) => labelled(document, fn))),
    ]),
    [`${folder}/kustomization.yaml`, render([kustomization])],
  ];
}

function componentsOf(fn: KnativeFunction): [string, string][] {
  const main = component(fn, fn.name, {
    'service.yaml': [functionService(fn)],
    'sources.yaml': functionSources(fn, functions),
    'rbac.yaml': functionRbac(fn),
    'policies.yaml': functionPolicies(fn),
  });
  // The sources for an older API version are a separate component. Where the cluster does not serve that version, their
  // adapter pod would restart for ever.
  const older = apiServerSources(fn, 'olderApiVersion');
  return older.length > 0 ? [...main, ...component(fn, `${fn.name}-older-api`, { 'sources.yaml': older })] : main;
}

/** The content of knative/functions/, by path. */
export function generatedFiles(): Map<string, string> {
  return new Map(functions.flatMap(componentsOf));
}
