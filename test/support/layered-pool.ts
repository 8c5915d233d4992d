import { imageNamed, osBuild, osConfig, pool, poolNode, renderedConfig } from '../../sandbox/objects/machine-config.ts';

/** An opted-in pool whose target needs a new image, and the objects that say the image is ready. */
export function layeredPool(name) {
  const from = `rendered-${name}-1`;
  const to = `rendered-${name}-2`;
  const object = pool(name, from, { to });
  object.metadata.annotations = { 'poolwarden.dev/hold-until-image-ready': 'true' };
  return {
    pool: object,
    building: [
      renderedConfig(from),
      renderedConfig(to, [], { extensions: ['usbguard'] }),
      osConfig(name, imageNamed('1')),
      osBuild(`${name}-2`, name, to, 'Building'),
      poolNode(`${name}-0`, [name], from, { currentImage: imageNamed('1') }),
      object,
    ],
    ready: [osBuild(`${name}-2`, name, to, 'Succeeded', imageNamed('2')), osConfig(name, imageNamed('2'))],
  };
}
