import { api, element, muted, pageLink } from './common.js';

export async function pageView(id) {
  const { html } = await api(`pages/${id}`);
  const article = element('article', { className: id.split('/')[0], innerHTML: html });
  for (const item of article.querySelectorAll('li')) setDateApart(item);
  return [article, ...(id === 'index' && !article.querySelector('a[href^="#/features/"]') ? firstSteps() : [])];
}

function firstSteps() {
  const block = (text) => element('pre', {}, element('code', {}, text));
  const since = new Date(Date.now() - 30 * 86_400_000).toISOString().slice(0, 10);
  return [
    element('h2', {}, 'Start with the last month'),
    element('p', {}, 'Run this where the server was started. Pages appear here as it goes.'),
    block(`planwerk-agent feature-wiki backfill owner/repo --since ${since} --max-cost 10`),
    element('h2', {}, 'Keep it up to date'),
    element(
      'p',
      {},
      "In the repository's settings on GitHub, add a webhook for pull requests, with the server's GITHUB_WEBHOOK_SECRET. GitHub must be able to reach its address:",
    ),
    block(new URL('webhooks/github', location.href).href),
  ];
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
  const { hits, total, note } = await api(`search?${query}`);
  const items = hits.map(({ page, title, excerpt }) =>
    element(
      'li',
      {},
      pageLink(page, title),
      element('p', {}, highlighted(excerpt, `${text} ${note?.replace(/"[^"]*" was read as/g, '') ?? ''}`)),
    ),
  );
  const wider = pageLink(`search?${new URLSearchParams({ q: text, digests: '1' })}`, 'Search the digests too');
  const found = total === 1 ? '1 page matches' : `${total || 'No'} pages match`;
  const more = new URLSearchParams({ ...Object.fromEntries(query), limit: total });
  return [
    element('h1', {}, 'Search'),
    muted(`${found} “${text}”. `, note && `${note} `, !query.has('digests') && wider),
    element('ul', { className: 'rows' }, items),
    total > hits.length && !query.has('limit') ? muted(pageLink(`search?${more}`, `Show all ${total}`)) : '',
  ];
}

function highlighted(excerpt, query) {
  const wanted = query.toLowerCase().match(/[\p{L}\p{N}]{2,}/gu) ?? [];
  const isWanted = (word) => wanted.some((start) => word.toLowerCase().startsWith(start));
  return excerpt.split(/([\p{L}\p{N}]+)/u).map((word) => (isWanted(word) ? element('mark', {}, word) : word));
}
