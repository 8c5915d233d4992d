import { HOLD_OPT_IN, ROLLOUT } from '../../shared/annotations.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import type { Manifest } from '../manifest.ts';
import {
  cordoned,
  disruptionPolicies,
  file,
  imageNamed,
  MCO,
  machineConfig,
  osBuild,
  osConfig,
  pool,
  poolNode,
  RESTART_CHRONY,
  renderedConfig,
} from '../objects/machine-config.ts';
import { NodeControllerStandIn } from '../stand-ins/node-controller.ts';
import { poolwarden, type Story } from './stage.ts';

export const rolloutStory: Story = {
  title: 'A rollout reboots nodes without warning',
  rule: 'rollout',
  problem:
    'OpenShift does not say whether a pending change will only restart a service or will reboot the nodes. Also, ' +
    'with the older API for on-cluster image layering, nodes can start to update before their new OS image is ' +
    'built. Poolwarden writes a forecast on the pool. ' +
    'If you ask for it, Poolwarden also pauses the pool until the image is ready.',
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

export const stalledStory: Story = {
  title: 'A pool stalls, and no condition says so',
  rule: 'pool-health',
  problem:
    'A cordoned node counts as unavailable. If maxUnavailable is 1, that one node stops the update of the whole ' +
    'pool, but the pool only says that it is updating. ' +
    'Poolwarden reports the stall, and names the node that causes it.',
  async tell(stage) {
    const { admin } = stage;
    const operator = new NodeControllerStandIn(admin, 'gpu');
    const gpu = pool('gpu', 'rendered-gpu-1', { nodes: 3 });
    const node = (name: string): Manifest => poolNode(name, ['gpu'], 'rendered-gpu-1');
    const hugepages = { kernelArguments: ['hugepages=16'] };
    const findings = (): Promise<string> => poolwarden(stage, 'status');

    await stage.prepare(() =>
      admin.apply(
        renderedConfig('rendered-gpu-1'),
        renderedConfig('rendered-gpu-2', [], hugepages),
        machineConfig('50-gpu-hugepages', [], hugepages, { labels: { [`${MCO}/role`]: 'gpu' } }),
        node('gpu-0'),
        cordoned(node('gpu-1')),
        node('gpu-2'),
        gpu,
      ),
    );
    await stage.does('stand-in', 'Pool gpu has long had a new config, but node gpu-1 is cordoned.', async () => {
      const configuration = { name: 'rendered-gpu-2', source: [{ name: '50-gpu-hugepages' }] };
      const machineConfigSelector = { matchLabels: { [`${MCO}/role`]: 'gpu' } };
      await admin.patch(gpu, { spec: { configuration, machineConfigSelector } });
      await operator.step();
    });
    await stage.check('"poolwarden status" shows pool gpu as blocked.', async () =>
      /blocked +pool-health gpu/.test(await findings()),
    );
    await stage.looks('pools', 'gpu');
    await stage.does('you', 'oc adm uncordon gpu-1', () =>
      admin.patch(node('gpu-1'), { spec: { unschedulable: false, taints: null } }),
    );
    await stage.does('stand-in', 'The nodes drain and reboot, one at a time.', async () => {
      while (await operator.step()) await stage.settle();
    });
    await stage.check('Pool gpu is updated, and no longer blocked.', async () => {
      return (
        (await poolwarden(stage, 'pools', 'gpu')).includes('gpu is updated') &&
        !(await findings()).includes('pool-health gpu')
      );
    });
    const history = (): Promise<string> => poolwarden(stage, 'history', 'gpu-1');
    await stage.check('The rule history has recorded why gpu-1 rebooted.', async () =>
      /gpu-1 rebooted .*kernelArguments/s.test(await history()),
    );
    await stage.looks('history', 'gpu-1');
  },
};
