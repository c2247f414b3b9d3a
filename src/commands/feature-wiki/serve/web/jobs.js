import { api, element, muted, pageLink, problem } from './common.js';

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
    const keys = jobs.map((job) => JSON.stringify(job));
    drawn = new Map(keys.map((key, index) => [key, drawn.get(key) ?? jobOf(jobs[index], retry)]));
    const nodes = [...drawn.values()];
    for (const node of [...list.children]) if (!nodes.includes(node)) node.remove();
    for (const [index, node] of nodes.entries())
      if (list.children[index] !== node) list.insertBefore(node, list.children[index] ?? null);
    trouble.replaceChildren();
  };
  const report = (error) => trouble.textContent === error.message || trouble.replaceChildren(problem(error.message));
  const refresh = () => api('jobs').then(draw, report);
  const retry = (id) => api(`jobs/${id}/retry`, {}).then(refresh, report);
  const poll = async () => {
    if (signal.aborted) return;
    if (!document.hidden) await refresh();
    setTimeout(poll, POLL_MS);
  };

  draw(await api('jobs'));
  setTimeout(poll, POLL_MS);
  return [element('h1', {}, 'Jobs'), summary, trouble, list];
}

function jobOf({ id, kind, subject, state, attempts, not_before, note, pages, calls, updated_at }, retry) {
  const title = kind === 'digest' ? `Digest for ${subject}` : subject;
  const button = element('button', { ariaLabel: `Retry ${title}`, onclick: () => retry(id) }, 'Retry');
  const steps = calls.map(({ summary, failed }) =>
    element('li', {}, summary, failed && element('em', {}, ' (failed)')),
  );
  const head = element(
    'div',
    { className: 'head' },
    element('span', { className: `state ${state}` }, state),
    element('strong', {}, title),
    element('time', {}, attempts > 1 && `attempt ${attempts} · `, timeOf(updated_at)),
    (state === 'failed' || (not_before > 0 && state !== 'running')) && button,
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
  return note.split(/([\w/-]+)/).map((word) => (pages.includes(word) ? pageLink(word, word) : word));
}

function timeOf(moment) {
  return new Date(moment).toLocaleString([], { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });
}
