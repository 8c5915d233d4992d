import { HOLD_OPT_IN, ROLLOUT } from '../../shared/annotations.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import {
  disruptionPolicies,
  imageNamed,
  osBuild,
  osConfig,
  RESTART_CHRONY,
  renderedConfig,
} from '../objects/layering.ts';
import { file, pool, poolNode } from '../objects/machine-config.ts';
import type { Story } from './stage.ts';

export const rolloutStory: Story = {
  title: 'A rollout reboots nodes without warning',
  rule: 'rollout',
  problem:
    'OpenShift does not say whether a pending change will only restart a service or will reboot the nodes. Also, with the older API for on-cluster image layering, nodes can start to update before their new OS image is built. Poolwarden writes a forecast on the pool. If you ask for it, Poolwarden also pauses the pool until the image is ready.',
  async tell(stage) {
    const { admin } = stage;
    const edge = pool('edge', 'rendered-edge-1');
    const chrony = (server: string): object[] => [file('/etc/chrony.conf', `server ${server}\n`)];
    const target = (name: string): Promise<void> => admin.patch(edge, { spec: { configuration: { name } } });
    const poolIs = (paused: boolean, forecast: string) => async (): Promise<boolean> => {
      const found = await stage.read(Pools, 'edge');
      return found?.spec.paused === paused && !!found.metadata.annotations[ROLLOUT]?.includes(forecast);
    };

    await stage.prepare(async () => {
      const nodes = ['edge-0', 'edge-1'].map((name) =>
        poolNode(name, ['edge'], 'rendered-edge-1', { currentImage: imageNamed('1') }),
      );
      await admin.apply(
        disruptionPolicies({ files: [RESTART_CHRONY] }),
        renderedConfig('rendered-edge-1', chrony('a')),
        renderedConfig('rendered-edge-2', chrony('b')),
        renderedConfig('rendered-edge-3', chrony('b'), { extensions: ['usbguard'] }),
        osBuild('edge-2', 'edge', 'rendered-edge-2', 'Succeeded', imageNamed('1')),
        osConfig('edge', imageNamed('1')),
        ...nodes,
        edge,
      );
      await admin.annotate(edge, { [HOLD_OPT_IN]: 'true' });
    });
    await stage.does('you', 'Change chrony.conf on a layered pool that Poolwarden may pause.', () =>
      target('rendered-edge-2'),
    );
    await stage.check('The forecast says that no node will reboot.', poolIs(false, '"reboot":false'));
    await stage.does('you', 'Add an extension, which needs a new OS image.', () => target('rendered-edge-3'));
    await stage.does('stand-in', 'The image is built, but not yet published.', () =>
      admin.apply(osBuild('edge-3', 'edge', 'rendered-edge-3', 'Succeeded', imageNamed('3'))),
    );
    await stage.check('Poolwarden keeps the pool paused.', poolIs(true, '"ready":false'));
    await stage.does('stand-in', 'The image is published.', () => admin.apply(osConfig('edge', imageNamed('3'))));
    await stage.check('Poolwarden has unpaused the pool.', poolIs(false, '"ready":true'));
  },
};
