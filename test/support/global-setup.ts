import { findBinaries } from '../../sandbox/binaries.ts';

/** Fetches the binaries once, before the files that need them start. If it cannot, the run fails and says why. */
export async function setup() {
  await findBinaries(process.env, console.log);
  const source = process.env.CONFORMANCE_DIR ? 'the real CRDs and the recorded cases' : "the project's minimal CRDs";
  console.log(`Integration tests use ${source} (see CONFORMANCE_DIR in CONTRIBUTING.md).`);
}
