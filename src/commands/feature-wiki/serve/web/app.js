import { askView } from './ask.js';
import { api, element, listPages, pageLink, poll, problem } from './common.js';
import { jobsView } from './jobs.js';
import { digestsView, pageView, searchView } from './pages.js';
import { signIn, signInView } from './sign-in.js';
import { onTokenChange, storedToken, storeToken } from './token.js';

const SIDEBAR = { features: 200, digests: 7 };
const STATUS_MS = 2000;
const main = document.querySelector('main');
const searchBox = document.querySelector('#search input');
const signOut = document.querySelector('#sign-out');
const paused = document.querySelector('#paused');
const scrolled = new Map();
let leaving = new AbortController();
let shownRevision;

function viewOf(path, query, signal) {
  if (path === 'search') return searchView(query);
  if (path === 'jobs') return jobsView(signal);
  if (path === 'digests') return digestsView();
  if (/^ask(\/|$)/.test(path)) return askView(path.slice('ask/'.length), signal);
  return pageView(path);
}

async function show() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const { path, parameters } = place();
  if (parameters.has('token')) return followSignInLink(path, parameters.get('token'));
  searchBox.value = parameters.get('q') ?? '';
  shownRevision = (await readStatus())?.revision;
  if (!(await draw(() => viewOf(path, parameters, signal), signal))) return;
  (main.querySelector('textarea, [type=password]') ?? main).focus({ preventScroll: true });
  // Each history entry gets a name, so that going back returns to the same place on the page.
  if (!history.state) history.replaceState(Math.random(), '');
  const heading = main.querySelector(`[data-anchor="${CSS.escape(parameters.get('at') ?? ' ')}"]`);
  if (heading) heading.scrollIntoView();
  else scrollTo(0, scrolled.get(history.state) ?? 0);
}

function place() {
  const [path, query] = location.hash.replace(/^#\/?/, '').split('?');
  return { path: path || 'index', parameters: new URLSearchParams(query) };
}

/** The sidebar, and with `view` the page beside it. False when the person has gone elsewhere meanwhile. */
async function draw(view, signal) {
  // The sidebar comes first: it knows the titles, and whether we are signed in.
  const sidebar = await sidebarOf().catch((error) => (error.status === 401 ? undefined : []));
  const nodes = sidebar ? await view?.().catch(errorView) : signInView();
  if (signal.aborted) return false;
  if (nodes) main.replaceChildren(...nodes);
  document.querySelector('aside').replaceChildren(...(sidebar ?? []));
  signOut.hidden = !storedToken();
  document.title = `${main.querySelector('h1')?.textContent ?? place().path} · Feature wiki`;
  markCurrent(place().path);
  return true;
}

async function readStatus() {
  const status = storedToken() ? await api('status').catch(() => undefined) : undefined;
  paused.hidden = !status?.paused;
  if (status?.paused) paused.querySelector('span').textContent = status.paused;
  return status;
}

/** A view that holds a person's input or follows the server by itself is left alone. */
async function followChanges() {
  const status = await readStatus();
  if (!status || status.revision === shownRevision) return;
  shownRevision = status.revision;
  const { path, parameters } = place();
  const { signal } = leaving;
  await draw(/^(ask|jobs)\b/.test(path) ? undefined : () => viewOf(path, parameters, signal), signal);
}

function followSignInLink(path, token) {
  history.replaceState(null, '', `#/${path}`);
  return signIn(token).catch(show);
}

async function sidebarOf() {
  const pages = await listPages();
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
// A link to the open view changes no address.
addEventListener('click', ({ target }) => target.closest('a')?.href === location.href && show());
poll(followChanges, STATUS_MS);
show();
