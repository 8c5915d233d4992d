import { mkdtempSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

/**
 * A folder for PATH with a stand-in for the kustomize in oc 4.14 to 4.17, which runs the components of a kustomization
 * before its generators. It moves the components into a layer below, and then lets the real kubectl build.
 * The field named `ignoring` is dropped, as by a tool that passes over it.
 */
export function olderKustomize({ folder, binaries }, { ignoring } = {}) {
  const bin = mkdtempSync(join(folder, 'older-'));
  const script = `#!${process.execPath}
    const fs = require('node:fs');
    const yaml = require(${JSON.stringify(createRequire(import.meta.url).resolve('js-yaml'))});
    const site = process.argv[3];
    const file = site + '/kustomization.yaml';
    const { resources, components, ${ignoring ? `${ignoring}, ` : ''}...rest } = yaml.load(fs.readFileSync(file, 'utf8'));
    fs.mkdirSync(site + '-below');
    fs.writeFileSync(site + '-below/kustomization.yaml', JSON.stringify({ resources, components }));
    fs.writeFileSync(file, JSON.stringify({ resources: ['../' + site.split('/').at(-1) + '-below'], ...rest }));
    const kubectl = ${JSON.stringify(binaries.kubectl)};
    process.exitCode = require('node:child_process').spawnSync(kubectl, ['kustomize', site], { stdio: 'inherit' }).status;`;
  writeFileSync(join(bin, 'kubectl'), script, { mode: 0o755 });
  return bin;
}
