import { api, element, muted, nameOf, pageLink, poll, problem } from './common.js';

const POLL_MS = 500;

export async function askView(id, signal) {
  let conversation = id ? await api(`conversations/${id}`) : { turns: [] };
  const earlier = id ? pageLink('ask', 'New question, and earlier ones') : await earlierQuestions();
  const turns = element('div', { role: 'log' });
  const status = element('div', { role: 'status' });
  const input = element('textarea', { ariaLabel: 'Question', rows: 2, required: true });
  const button = element('button', {}, 'Ask');
  const form = element('form', { className: 'compose' }, input, button);
  const draftKey = () => `draft ${conversation.id ?? ''}`;
  const isWaiting = () => Boolean(conversation.unanswered && !conversation.unanswered.error);
  const report = (error) => status.replaceChildren(problem(error.message));
  const cancel = () => api(`conversations/${conversation.id}/cancel`, {}).then(draw, report);

  function draw(latest) {
    conversation = latest;
    const { question, error } = conversation.unanswered ?? {};
    turns.append(...conversation.turns.slice(turns.children.length).map(turnOf));
    button.disabled = isWaiting();
    input.placeholder = conversation.turns.length > 0 ? 'Ask a follow-up' : 'How does … work?';
    if (error) input.value ||= question;
    const stop = element('button', { className: 'quiet', onclick: cancel }, 'Cancel');
    const waiting = isWaiting() ? muted('Looking in the wiki for ', element('q', {}, question), ' ', stop) : '';
    status.replaceChildren(error ? problem(error) : waiting);
  }

  async function refresh() {
    const latest = isWaiting() && (await api(`conversations/${conversation.id}`).catch(report));
    if (!latest || JSON.stringify(latest) === JSON.stringify(conversation)) return;
    draw(latest);
    turns.lastChild?.scrollIntoView({ block: 'nearest' });
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    if (button.disabled) return;
    button.disabled = true;
    try {
      const asked = await api('ask', { question: input.value, conversation: conversation.id, wait: false });
      sessionStorage.removeItem(draftKey());
      if (signal.aborted) return;
      input.value = '';
      history.replaceState(history.state, '', `#/ask/${asked.id}`);
      draw(asked);
    } catch (error) {
      report(error);
      button.disabled = false;
    }
    input.focus();
  };
  input.oninput = () => sessionStorage.setItem(draftKey(), input.value);
  input.onkeydown = (event) => {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  input.value = sessionStorage.getItem(draftKey()) ?? '';
  draw(conversation);
  poll(refresh, POLL_MS, signal);
  const about = muted('Answers come from the wiki, and each quote is checked against its page.');
  return [element('h1', {}, 'Ask'), about, turns, status, form, element('div', { className: 'earlier' }, earlier)];
}

async function earlierQuestions() {
  const { conversations } = await api('conversations');
  const items = conversations.map(({ id, question, waiting }) =>
    element('li', {}, pageLink(`ask/${id}`, question.slice(0, 200)), waiting && ' (waiting)'),
  );
  return items.length > 0 && [element('h2', {}, 'Earlier questions'), element('ul', { className: 'rows' }, items)];
}

function turnOf({ question, html, citations, warning }) {
  const sources = citations.map(({ page, quote }) =>
    element('li', {}, pageLink(page, nameOf(page)), ' ', element('q', {}, quote)),
  );
  return element(
    'section',
    { className: 'turn' },
    element('h2', {}, question),
    element('div', { innerHTML: html }),
    warning && problem(warning),
    sources.length > 0 && element('ul', { className: 'sources', ariaLabel: 'Sources' }, sources),
  );
}
