import { api, element, muted, nameOf, pageLink, problem } from './common.js';

export async function askView(id, signal) {
  let conversation = id ? await api(`conversations/${id}`) : { turns: [] };
  const turns = element('div', { role: 'log' }, conversation.turns.map(turnOf));
  const status = element('div', { role: 'status' });
  const placeholder = id ? 'Ask a follow-up' : 'How does … work?';
  const input = element('textarea', { ariaLabel: 'Question', placeholder, rows: 2, required: true });
  const button = element('button', {}, 'Ask');
  const form = element('form', { className: 'compose' }, input, button);

  form.onsubmit = async (event) => {
    event.preventDefault();
    if (input.readOnly) return;
    input.readOnly = button.disabled = true;
    status.replaceChildren(muted('Looking in the wiki …'));
    try {
      conversation = await api('ask', { question: input.value, conversation: conversation.id });
      if (signal.aborted) return;
      history.replaceState(history.state, '', `#/ask/${conversation.id}`);
      turns.append(turnOf(conversation.turns.at(-1)));
      turns.lastChild.scrollIntoView({ block: 'nearest' });
      Object.assign(input, { value: '', placeholder: 'Ask a follow-up' });
      status.replaceChildren();
    } catch (error) {
      status.replaceChildren(problem(error.message));
    }
    input.readOnly = button.disabled = false;
    input.focus();
  };
  input.onkeydown = (event) => {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  const about = muted('Answers come from the wiki, and each quote is checked against its page.');
  return [element('h1', {}, 'Ask'), about, turns, status, form];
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
