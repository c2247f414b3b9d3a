import { storedToken, storeToken } from './token.js';

/** Strings among the children become text. Only HTML that the server rendered is ever given as `innerHTML`. */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

export function pageLink(id, ...label) {
  return element('a', { href: `#/${id}` }, label.length > 0 ? label : nameOf(id));
}

let titles = {};

/** The lists of pages. It also learns their titles, for `nameOf`. */
export async function listPages() {
  const pages = await api('pages');
  ({ titles } = pages);
  return pages;
}

export function nameOf(id) {
  return titles[id] ?? id.split('/').at(-1);
}

/** Calls `action` again and again while the tab is in view, until `signal` aborts. */
export function poll(action, intervalMs, signal) {
  const next = async () => {
    if (signal?.aborted) return;
    if (!document.hidden) await action();
    setTimeout(next, intervalMs);
  };
  setTimeout(next, intervalMs);
}

export function problem(message) {
  return element('p', { className: 'problem', role: 'alert' }, message);
}

export function muted(...children) {
  return element('p', { className: 'muted' }, children);
}

/** A GET, or with a body a POST. A token that the server refuses is forgotten. */
export async function api(path, body, token = storedToken()) {
  const response = await fetch(`api/${path}`, {
    method: body ? 'POST' : 'GET',
    body: JSON.stringify(body),
    headers: token ? { authorization: `Bearer ${token}` } : {},
  }).catch(() => {
    throw new Error('The server does not answer.');
  });
  if (response.status === 401 && token && token === storedToken()) storeToken(undefined);
  const value = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  if (!response.ok) throw Object.assign(new Error(value.error), { status: response.status });
  return value;
}
