// Not a cookie, which a browser would also send to every other port of this host.
const KEY = 'feature-wiki-token';

export function storedToken() {
  return localStorage.getItem(KEY);
}

export function storeToken(token) {
  if (token) localStorage.setItem(KEY, token);
  else localStorage.removeItem(KEY);
  // The browser tells only the other tabs.
  dispatchEvent(new StorageEvent('storage', { key: KEY }));
}

export function onTokenChange(listener) {
  addEventListener('storage', ({ key }) => (key ?? KEY) === KEY && listener());
}
