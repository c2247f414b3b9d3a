// The part of the Actions expression language that our files use. Anything else throws.
const TOKEN = /'(?:[^']|'')*'|[A-Za-z_][\w.-]*(?:\(\))?|[=!]=|&&|\|\||[!()]|\S/g;

export function evaluate(expression, contexts) {
  const code = expression.match(TOKEN).map((token) => {
    if (token.startsWith("'")) return JSON.stringify(token.slice(1, -1).replaceAll("''", "'"));
    if (/^([=!]=|&&|\|\||[!(),]|contains)$/.test(token)) return token;
    if (token === 'always()') return 'true';
    const [context, ...path] = token.split('.');
    if (!(context in contexts)) throw new Error(`${token} is not emulated`);
    return JSON.stringify(path.reduce((value, key) => value?.[key], contexts[context]) ?? '');
  });
  const contains = (text, part) => text.toLowerCase().includes(part.toLowerCase());
  return new Function('contains', `return ${code.join(' ')}`)(contains);
}

/** One pass, as on GitHub: a value that holds `${{` is not evaluated again. */
export function expand(template, contexts) {
  return String(template).replace(/\$\{\{(.*?)\}\}/gs, (_, expression) => evaluate(expression, contexts));
}

export function expandAll(templates, contexts) {
  return Object.fromEntries(Object.entries(templates ?? {}).map(([name, value]) => [name, expand(value, contexts)]));
}
