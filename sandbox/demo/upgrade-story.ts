import { mcoAnnotation, Nodes, type Pod, Pods } from '../../shared/openshift/core.ts';
import { mcoAnnotations } from '../objects/core.ts';
import { daemonPod, EVICTED, hostedNode, UPGRADED, UPGRADING, upgradeNamespace } from '../objects/hosted.ts';
import { UpgraderStandIn } from '../stand-ins/hypershift.ts';
import type { Story } from './stage.ts';

export const upgradeStory: Story = {
  title: 'A hosted upgrade stalls on a dead pod',
  rule: 'upgrade-pod',
  problem:
    'HyperShift upgrades a node with one bare pod. Up to 4.21 it never replaces that pod if it dies, and the whole pool stalls.',
  async tell(stage) {
    const { admin } = stage;
    const upgrader = new UpgraderStandIn(admin);
    const node = hostedNode('blue-0', UPGRADING);
    const pod = daemonPod('blue-0');
    const readPod = (): Promise<Pod | undefined> => admin.reader.get(Pods, pod.metadata.name, pod.metadata.namespace);

    await stage.does('stand-in', 'HyperShift begins to upgrade node blue-0.', async () => {
      await admin.apply(upgradeNamespace(), node);
      await upgrader.reconcile();
    });
    const first = await readPod();
    await stage.does('stand-in', 'The kubelet evicts the upgrade pod. HyperShift does not notice.', () =>
      admin.patch(pod, { status: EVICTED }, 'status'),
    );
    await stage.does('stand-in', 'HyperShift wakes, as it does only when a node changes.', () => upgrader.reconcile());
    await stage.check('A new pod runs in place of the dead one.', async () => {
      const second = await readPod();
      return second?.status.phase === 'Running' && second.metadata.uid !== first?.metadata.uid;
    });
    await stage.does('stand-in', 'The new pod finishes the upgrade.', async () => {
      await admin.annotate(node, mcoAnnotations(UPGRADED));
      await upgrader.reconcile();
    });
    await stage.check("The node is upgraded, and an Event keeps the dead pod's exit code.", async () => {
      const upgraded = await admin.reader.get(Nodes, 'blue-0');
      const events = await admin.api.call('GET', '/api/v1/namespaces/default/events?fieldSelector=reason=PodDead');
      return (
        upgraded && mcoAnnotation(upgraded, 'state') === 'Done' && JSON.stringify(events).includes('exit code 137')
      );
    });
  },
};
