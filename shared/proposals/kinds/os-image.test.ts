import { describe, expect, test } from 'vitest';
import { imageNamed, MCO, osBuild, osConfig } from '../../../sandbox/objects/machine-config.ts';
import { cluster, config, costs, newArgument, textFile, whatIf, withFiles } from '../../../test/support/what-if.ts';

describe('a layered pool', () => {
  const image = imageNamed('a');
  const layered = [
    ...cluster.map((each) =>
      each.kind === 'Node' && each.metadata.name.startsWith('cnf')
        ? {
            ...each,
            metadata: {
              ...each.metadata,
              annotations: {
                ...each.metadata.annotations,
                [`${MCO}/currentImage`]: image,
                [`${MCO}/desiredImage`]: image,
              },
            },
          }
        : each,
    ),
    osConfig('cnf', image),
    osBuild('b', 'cnf', 'rendered-cnf-1', 'Succeeded', image),
  ];
  const free = config('60', withFiles(textFile('/etc/free')));

  test('builds and reboots on opting in, and reboots on opting out', async () => {
    expect((await whatIf(cluster, [osConfig('cnf')])).cnf.forecast).toMatchObject({
      rebuild: true,
      reboot: true,
      causes: ['image'],
    });
    expect((await whatIf(layered, [], { deleted: ['MachineOSConfig/cnf'] })).cnf.forecast).toMatchObject({
      rebuild: false,
      reboot: true,
    });
  });

  test('reuses its image for a file, unless the files hide that it is layered', async () => {
    expect((await whatIf(layered, [free, osConfig('cnf')])).cnf.forecast).toMatchObject({
      rebuild: false,
      reboot: false,
    });
    expect((await whatIf(layered, [newArgument])).cnf.forecast).toMatchObject({ rebuild: true, reboot: true });
    expect(costs(await whatIf(layered.slice(0, -2), [free], { isDump: true }))[2]).toBe('unknown?');
  });
});
