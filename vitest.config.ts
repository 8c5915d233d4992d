import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // No test may find the developer's own cluster.
    env: { KUBECONFIG: '/nonexistent', NO_COLOR: '1' },
    testTimeout: 120_000,
    hookTimeout: 180_000,
    // Each integration file runs an API server of its own.
    maxWorkers: 2,
    projects: [
      {
        extends: true,
        test: { name: 'unit', include: ['{shared,functions,cli,knative,sandbox,scripts}/**/*.test.ts'] },
      },
      {
        extends: true,
        test: {
          name: 'integration',
          include: [
            'test/{integration,faults}/*.test.ts',
            ...(process.env.CONFORMANCE_DIR ? ['test/conformance/*.test.ts'] : []),
          ],
          globalSetup: 'test/support/global-setup.ts',
        },
      },
    ],
  },
});
