import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { parseAst } from 'vitest/node';

function nodesOf(node) {
  if (!node || typeof node !== 'object') return [];
  return [...(node.type ? [node] : []), ...Object.values(node).flatMap(nodesOf)];
}

/** The strings that an expression may be. */
function stringsOf(node) {
  if (node?.type === 'ConditionalExpression') return [node.consequent, node.alternate].flatMap(stringsOf);
  if (node?.type === 'LogicalExpression') return [node.left, node.right].flatMap(stringsOf);
  return typeof node?.value === 'string' ? [node.value] : [];
}

/** For each function or class that has a parameter `reason`: its name, and the position of that parameter. */
function takersIn(nodes) {
  return nodes.flatMap((node) => {
    const made = node.body?.body?.find?.((member) => member.kind === 'constructor')?.value;
    const index = (made ?? node.init ?? node).params?.findIndex(({ name }) => name === 'reason') ?? -1;
    return node.id?.name && index >= 0 ? [[node.id.name, index]] : [];
  });
}

/** Every CamelCase string that these folders give to a field, a variable or a parameter named `reason`. */
export function reasonsInCode(root, folders) {
  const files = folders
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((path) => join(root, folder, path)))
    .filter((path) => /(?<!\.test)\.ts$/.test(path))
    .map((path) => nodesOf(parseAst(transformSync(readFileSync(path, 'utf8'), { loader: 'ts' }).code)));
  const everywhere = files.flatMap(takersIn);
  const found = files.flatMap((nodes) => {
    const takers = new Map([...everywhere, ...takersIn(nodes)]);
    return nodes.flatMap((node) => {
      if (takers.has(node.callee?.name)) return stringsOf(node.arguments[takers.get(node.callee.name)]);
      if ((node.key ?? node.id)?.name === 'reason') return stringsOf(node.value ?? node.init);
      return [];
    });
  });
  return [...new Set(found)].filter((word) => /^[A-Z]\w*[a-z]\w*$/.test(word));
}
