import { createHash } from 'node:crypto';

/**
 * Adds to the SBOM of `@cyclonedx/cyclonedx-esbuild` what a bundler cannot see: the hashes from the lock file, and the
 * code that a package has copied into its own files. Throws if the SBOM and the notices name different packages.
 */
export function completed(sbom, components) {
  // The plugin also lists the stubs of trim.mjs, and the packages of which no byte is left in a bundle.
  sbom.components = sbom.components.filter(({ purl, scope }) => purl && scope === 'required');
  const refs = new Set([sbom.metadata.component, ...sbom.components].map((each) => each['bom-ref']));
  sbom.dependencies = sbom.dependencies
    .filter(({ ref }) => refs.has(ref))
    .map(({ ref, dependsOn = [] }) => ({ ref, dependsOn: dependsOn.filter((other) => refs.has(other)) }));

  const packages = new Map(components.filter(({ inside }) => !inside).map((each) => [each.purl, each]));
  const found = sbom.components.map(purlOf);
  const differing = [...found, ...packages.keys()].filter((purl) => !packages.has(purl) || !found.includes(purl));
  if (differing.length > 0) throw new Error(`The SBOM and the licence notices differ in ${differing.join(', ')}.`);

  const needsOf = (entry) => sbom.dependencies.find(({ ref }) => ref === entry['bom-ref']).dependsOn;
  const linked = new Set(sbom.dependencies.flatMap(({ dependsOn }) => dependsOn));
  for (const entry of [...sbom.components]) {
    // The plugin does not link a package whose entry file only exports other files, such as zod.
    if (!linked.has(entry['bom-ref'])) needsOf(sbom.metadata.component).push(entry['bom-ref']);
    const own = packages.get(purlOf(entry));
    entry.hashes = own.integrity.split(' ').map(hashOf);
    // The list is flat, as some scanners overlook a component inside another.
    const copies = components.filter(({ inside }) => inside === own).map((copy) => copyIn(entry, copy));
    sbom.components.push(...copies);
    needsOf(entry).push(...copies.map((copy) => copy['bom-ref']));
  }
  return { ...sbom, serialNumber: `urn:uuid:${uuidOf(JSON.stringify(sbom))}` };
}

const purlOf = ({ purl }) => purl.replace(/[?#].*/, '');

function copyIn(holder, { name, version, license, purl }) {
  return {
    type: 'library',
    'bom-ref': `${holder['bom-ref']}|${purl}`,
    name,
    version,
    purl,
    licenses: [{ license: license.includes(' ') ? { name: license } : { id: license } }],
    properties: [{ name: 'poolwarden:embeddedIn', value: purlOf(holder) }],
  };
}

function hashOf(integrity) {
  const [algorithm, base64] = integrity.split('-');
  return { alg: algorithm.replace('sha', 'SHA-'), content: Buffer.from(base64, 'base64').toString('hex') };
}

/** A UUID of version 8, which may be made from a hash. So the same sources always give the same bytes. */
function uuidOf(text) {
  const hex = createHash('sha256').update(text).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
}
