import { api, element, muted, problem } from './common.js';
import { storeToken } from './token.js';

/** Only a token that the server accepts is kept, so an old link signs nobody out. */
export async function signIn(token) {
  await api('pages', undefined, token);
  storeToken(token);
}

export function signInView() {
  const input = element('input', {
    type: 'password',
    ariaLabel: 'Access token',
    required: true,
    pattern: ' *[!-~]+ *',
  });
  const trouble = element('div');
  const onsubmit = (event) => {
    event.preventDefault();
    signIn(input.value.trim()).catch(({ status, message }) => {
      trouble.replaceChildren(problem(status === 401 ? 'That token is wrong.' : message));
      input.select();
    });
  };
  return [
    element('h1', {}, 'Sign in'),
    muted("Enter the server's CODEBASE_WIKI_TOKEN. If it has none, open the link that it printed when it started."),
    trouble,
    element('form', { className: 'compose', onsubmit }, input, element('button', {}, 'Sign in')),
  ];
}
