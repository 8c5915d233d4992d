import { expect, test } from 'vitest';
import { cluster, whatIf } from '../../test/support/what-if.ts';

test('a misspelt kind is not deleted in silence', async () => {
  await expect(whatIf(cluster, [], { deleted: ['machineconfg/50-args'] })).rejects.toThrow(
    'Did you mean MachineConfig?',
  );
});
