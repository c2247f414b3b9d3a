import { api, element, muted, nameOf, pageLink, poll, problem } from './common.js';

const POLL_MS = 1000;

export async function jobsView(signal) {
  const summary = element('p', { className: 'muted', role: 'status' });
  const list = element('ul', { className: 'jobs' });
  const trouble = element('div');
  let drawn = new Map();

  const draw = ({ counts, jobs }) => {
    const totals = Object.entries(counts).map(([state, count]) => `${count} ${state}`);
    const text = totals.join(' · ') || 'No jobs yet. A closed pull request or the daily digest starts one.';
    if (summary.textContent !== text) summary.textContent = text;
    // A job that has not changed keeps its node, and with it the focus and an opened list.
    const keys = jobs.map((job) => JSON.stringify([job, job.pages.map(nameOf)]));
    drawn = new Map(keys.map((key, index) => [key, drawn.get(key) ?? jobOf(jobs[index], act)]));
    const nodes = [...drawn.values()];
    for (const node of [...list.children]) if (!nodes.includes(node)) node.remove();
    for (const [index, node] of nodes.entries())
      if (list.children[index] !== node) list.insertBefore(node, list.children[index] ?? null);
    trouble.replaceChildren();
  };
  const report = (error) => trouble.textContent === error.message || trouble.replaceChildren(problem(error.message));
  const refresh = () => api('jobs').then(draw, report);
  const act = (id, action) => api(`jobs/${id}/${action}`, {}).then(refresh, report);

  draw(await api('jobs'));
  poll(refresh, POLL_MS, signal);
  return [element('h1', {}, 'Jobs'), summary, trouble, list];
}

function jobOf({ id, kind, subject, state, attempts, not_before, note, pages, calls, updated_at, title, url }, act) {
  const name = kind === 'digest' ? `Digest for ${subject}` : subject;
  const button = (label, action, className = 'quiet') =>
    element('button', { className, ariaLabel: `${label}: ${name}`, onclick: () => act(id, action) }, label);
  const steps = calls.map(({ summary, failed }) =>
    element('li', {}, summary, failed && element('em', {}, ' (failed)')),
  );
  const head = element(
    'div',
    { className: 'head' },
    element('span', { className: `state ${state}` }, state),
    element('strong', {}, url ? element('a', { href: url }, title ?? name) : name),
    title && element('span', { className: 'muted' }, name),
    element('time', {}, attempts > 1 && `attempt ${attempts} · `, timeOf(updated_at)),
    (state === 'failed' || (not_before > 0 && state !== 'running')) && button('Retry', 'retry', ''),
    kind === 'ingest' && state === 'done' && button('Read again', 'redo'),
    state !== 'running' && button('Dismiss', 'dismiss'),
  );
  return element(
    'li',
    {},
    head,
    note && element('p', {}, linked(note, pages)),
    not_before > Date.now() && muted(`Next attempt: ${timeOf(not_before)}.`),
    steps.length > 0 &&
      element(
        'details',
        { open: state !== 'done' },
        element('summary', {}, `Tool calls (${steps.length})`),
        element('ol', {}, steps),
      ),
  );
}

function linked(note, pages) {
  return note.split(/([\w/-]+)/).map((word) => (pages.includes(word) ? pageLink(word) : word));
}

function timeOf(moment) {
  return new Date(moment).toLocaleString([], { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });
}
