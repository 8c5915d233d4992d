const INTRODUCTION = 'Poolwarden holds code from these projects. Each entry has the licence and the notices of one.';

export function noticesOf(components) {
  const entries = components.map(({ name, version, license, inside, notices }) => {
    const title = [name, version, `(${license})`, inside && `inside ${inside.name} ${inside.version}`];
    return [title.filter(Boolean).join(' '), ...new Set(notices.map((text) => text.trim()))].join('\n\n');
  });
  return `${[INTRODUCTION, ...entries].join(`\n\n${'-'.repeat(80)}\n`)}\n`;
}
