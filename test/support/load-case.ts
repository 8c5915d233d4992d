/** Applies recorded objects, putting back what recordings leave out: owners' UIDs and the times of conditions. */
export async function loadCase(admin, objects) {
  for (const object of structuredClone(objects)) {
    for (const owner of object.metadata.ownerReferences ?? []) {
      owner.uid = (await admin.get({ ...owner, metadata: { name: owner.name } })).metadata.uid;
    }
    for (const condition of object.status?.conditions ?? []) condition.lastTransitionTime ??= '2026-01-01T00:00:00Z';
    const isStatusOnly = object.status && !object.spec && object.kind !== 'Node';
    await (isStatusOnly ? admin.patch(object, { status: object.status }, 'status') : admin.apply(object));
  }
}
