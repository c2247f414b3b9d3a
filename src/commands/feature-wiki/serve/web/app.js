import { askView } from './ask.js';
import { api, element, pageLink, problem } from './common.js';
import { jobsView } from './jobs.js';
import { digestsView, pageView, searchView } from './pages.js';
import { signIn, signInView } from './sign-in.js';
import { onTokenChange, storedToken, storeToken } from './token.js';

const SIDEBAR = { features: 200, digests: 7 };
const main = document.querySelector('main');
const searchBox = document.querySelector('#search input');
const signOut = document.querySelector('#sign-out');
const scrolled = new Map();
let leaving = new AbortController();

function viewOf(path, query, signal) {
  if (path === 'search') return searchView(query);
  if (path === 'jobs') return jobsView(signal);
  if (path === 'digests') return digestsView();
  if (/^ask(\/|$)/.test(path)) return askView(path.slice('ask/'.length), signal);
  return pageView(path || 'index');
}

async function show() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const [path, query] = location.hash.replace(/^#\/?/, '').split('?');
  const parameters = new URLSearchParams(query);
  if (parameters.has('token')) return followSignInLink(path, parameters.get('token'));
  searchBox.value = parameters.get('q') ?? '';
  const [nodes, sidebar] = await Promise.all([
    viewOf(path, parameters, signal).catch(errorView),
    sidebarOf().catch((error) => (error.status === 401 ? undefined : [])),
  ]);
  if (signal.aborted) return;
  // The sidebar decides, since a view may have nothing to fetch.
  main.replaceChildren(...(sidebar ? nodes : signInView()));
  document.querySelector('aside').replaceChildren(...(sidebar ?? []));
  signOut.hidden = !storedToken();
  document.title = `${main.querySelector('h1')?.textContent ?? path} · Feature wiki`;
  markCurrent(path || 'index');
  (main.querySelector('textarea, [type=password]') ?? main).focus({ preventScroll: true });
  // Each history entry gets a name, so that going back returns to the same place on the page.
  if (!history.state) history.replaceState(Math.random(), '');
  scrollTo(0, scrolled.get(history.state) ?? 0);
}

function followSignInLink(path, token) {
  history.replaceState(null, '', `#/${path}`);
  return signIn(token).catch(show);
}

async function sidebarOf() {
  const pages = await api('pages');
  return Object.entries(SIDEBAR).flatMap(([folder, most]) => {
    const items = pages[folder].slice(0, most).map((id) => element('li', {}, pageLink(id)));
    if (pages[folder].length > most)
      items.push(element('li', {}, pageLink(folder === 'features' ? 'index' : folder, `All ${folder} …`)));
    return items.length > 0 ? [element('h2', {}, folder), element('ul', {}, items)] : [];
  });
}

function markCurrent(path) {
  const section = path.split('/')[0].replace('features', 'index');
  for (const link of document.querySelectorAll('nav a, aside a'))
    link.ariaCurrent = [`#/${path}`, `#/${section}`].includes(link.hash) ? 'page' : null;
}

function errorView(error) {
  return [element('h1', {}, error.status === 404 ? 'Not found' : 'That did not work'), problem(error.message)];
}

searchBox.form.addEventListener('submit', (event) => {
  event.preventDefault();
  location.hash = `/search?${new URLSearchParams({ q: searchBox.value })}`;
});
addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target.matches('input, textarea')) return;
  event.preventDefault();
  searchBox.select();
  searchBox.focus();
});
signOut.addEventListener('click', () => storeToken(undefined));
onTokenChange(show);
history.scrollRestoration = 'manual';
addEventListener('scroll', () => scrolled.set(history.state ?? 'new', scrollY));
addEventListener('hashchange', show);
show();
