export const BUTANE_FILE = /\.(bu|butane)$/i;
export const JSONNET_FILE = /\.(jsonnet|libsonnet)$/i;
/** These languages exist to make manifests, and their text need not show which. */
export const PROGRAM_FILE = /\.(jsonnet|libsonnet|cue|dhall|pkl|ncl)$/i;
export const PROSE_FILE = /\.(md|markdown|adoc|rst)$/i;
export const KUSTOMIZATION_FILE = /^(kustomization\.ya?ml|Kustomization)$/;
