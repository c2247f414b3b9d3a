import { api, element, muted, pageLink } from './common.js';

export async function pageView(id) {
  const { html } = await api(`pages/${id}`);
  const article = element('article', { className: id.split('/')[0], innerHTML: html });
  for (const item of article.querySelectorAll('li')) setDateApart(item);
  const empty = id === 'index' && !article.querySelector('a');
  return [article, empty ? muted('Pages appear here as pull requests are merged and ingested.') : ''];
}

/** A changelog entry starts with its date. */
function setDateApart(item) {
  const text = item.firstChild;
  const [start, date] = /^(\d{4}-\d\d-\d\d): /.exec(text?.nodeValue ?? '') ?? [];
  if (!date) return;
  text.nodeValue = text.nodeValue.slice(start.length);
  item.className = 'entry';
  item.append(element('time', {}, date), element('span', {}, [...item.childNodes]));
}

export async function digestsView() {
  const { digests } = await api('pages');
  const items = digests.map((id) => element('li', {}, pageLink(id)));
  return [
    element('h1', {}, 'Digests'),
    muted('What changed each day, written at 07:00 UTC.', items.length === 0 && ' There are none yet.'),
    element('ul', { className: 'rows' }, items),
  ];
}

export async function searchView(query) {
  const text = query.get('q') ?? '';
  const { hits } = await api(`search?${query}`);
  const items = hits.map(({ page, title, excerpt }) =>
    element('li', {}, pageLink(page, title), element('p', {}, highlighted(excerpt, text))),
  );
  const wider = pageLink(`search?${new URLSearchParams({ q: text, digests: '1' })}`, 'Search the digests too');
  const found = hits.length === 1 ? '1 page matches' : `${hits.length || 'No'} pages match`;
  return [
    element('h1', {}, 'Search'),
    muted(`${found} “${text}”. `, !query.has('digests') && wider),
    element('ul', { className: 'rows' }, items),
  ];
}

function highlighted(excerpt, query) {
  const wanted = query.toLowerCase().match(/[\p{L}\p{N}]{2,}/gu) ?? [];
  const isWanted = (word) => wanted.some((start) => word.toLowerCase().startsWith(start));
  return excerpt.split(/([\p{L}\p{N}]+)/u).map((word) => (isWanted(word) ? element('mark', {}, word) : word));
}
