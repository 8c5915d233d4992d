import { mcoAnnotation, Nodes, type Pod, Pods } from '../../shared/openshift/core.ts';
import { mcoAnnotations } from '../objects/machine-config.ts';
import {
  daemonPod,
  EVICTED,
  hostedNode,
  UPGRADED,
  UPGRADING,
  UpgraderStandIn,
  upgradeNamespace,
} from '../stand-ins/hypershift.ts';
import type { Story } from './stage.ts';

export const upgradeStory: Story = {
  title: 'A HyperShift upgrade stalls because its pod has died',
  rule: 'upgrade-pod',
  problem:
    'HyperShift runs one pod on each node to upgrade it. Up to release 4.21, HyperShift does not replace that pod ' +
    'if it dies, so the upgrade of the whole NodePool stops. ' +
    'Poolwarden deletes the dead pod, and makes HyperShift start a new one.',
  async tell(stage) {
    const { admin } = stage;
    const upgrader = new UpgraderStandIn(admin);
    const node = hostedNode('blue-0', UPGRADING);
    const pod = daemonPod('blue-0');
    const readPod = (): Promise<Pod | undefined> => stage.read(Pods, pod.metadata.name, pod.metadata.namespace);

    await stage.does('stand-in', 'HyperShift begins to upgrade node blue-0.', async () => {
      await admin.apply(upgradeNamespace(), node);
      await upgrader.reconcile();
    });
    const first = await readPod();
    await stage.does('stand-in', 'The upgrade pod is evicted. HyperShift does not notice.', () =>
      admin.patch(pod, { status: EVICTED }, 'status'),
    );
    await stage.does('stand-in', 'HyperShift sees the node change, and starts a pod.', () => upgrader.reconcile());
    await stage.check('A new pod is running.', async () => {
      const second = await readPod();
      return second?.status.phase === 'Running' && second.metadata.uid !== first?.metadata.uid;
    });
    await stage.does('stand-in', 'The new pod finishes the upgrade.', async () => {
      await admin.annotate(node, mcoAnnotations(UPGRADED));
      await upgrader.reconcile();
    });
    await stage.check('The node is upgraded, and an Event records the dead pod.', async () => {
      const upgraded = await stage.read(Nodes, 'blue-0');
      const events = await admin.api.call('GET', '/api/v1/namespaces/default/events?fieldSelector=reason=PodDead');
      return (
        upgraded && mcoAnnotation(upgraded, 'state') === 'Done' && JSON.stringify(events).includes('exit code 137')
      );
    });
  },
};
