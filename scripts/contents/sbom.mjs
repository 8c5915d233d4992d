import { createHash } from 'node:crypto';
import { npmPurl } from './components.mjs';

/** CycloneDX 1.6. It has no timestamp, so that the same sources always give the same bytes. */
export function sbomOf(product, components) {
  const application = { ...product, purl: npmPurl(product.name, product.version) };
  const refsInside = (holder) => components.filter(({ inside }) => inside?.purl === holder?.purl).map(refOf);
  const holders = components.filter((each) => refsInside(each).length > 0);
  const content = {
    metadata: {
      lifecycles: [{ phase: 'build' }],
      component: { ...describe(application), type: 'application', description: product.description },
    },
    // The list is flat, as some scanners overlook a component inside another.
    components: components.map(describe),
    dependencies: [
      { ref: refOf(application), dependsOn: refsInside(undefined) },
      ...holders.map((holder) => ({ ref: refOf(holder), dependsOn: refsInside(holder) })),
    ],
  };
  return {
    $schema: 'http://cyclonedx.org/schema/bom-1.6.schema.json',
    bomFormat: 'CycloneDX',
    specVersion: '1.6',
    serialNumber: `urn:uuid:${uuidOf(JSON.stringify(content))}`,
    version: 1,
    ...content,
  };
}

const refOf = ({ purl, inside }) => (inside ? `${inside.purl}|${purl}` : purl);

function describe(component) {
  const { name, version, license, purl, integrity, inside } = component;
  return {
    type: 'library',
    'bom-ref': refOf(component),
    name,
    version,
    purl,
    licenses: [licenceOf(license)],
    hashes: integrity?.split(' ').map(hashOf),
    properties: inside && [{ name: 'poolwarden:embeddedIn', value: inside.purl }],
  };
}

function licenceOf(text) {
  if (/ (AND|OR|WITH) /.test(text)) return { expression: text };
  return { license: text.includes(' ') ? { name: text } : { id: text } };
}

function hashOf(integrity) {
  const [algorithm, base64] = integrity.split('-');
  return { alg: algorithm.replace('sha', 'SHA-'), content: Buffer.from(base64, 'base64').toString('hex') };
}

/** A UUID of version 8, which may be made from a hash. */
function uuidOf(text) {
  const hex = createHash('sha256').update(text).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
}
