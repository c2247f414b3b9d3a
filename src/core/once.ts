/** Computes a value when it is first asked for, and never again. */
export function once<T>(compute: () => T): () => T {
  let memo: { value: T } | undefined;
  return () => {
    memo ??= { value: compute() };
    return memo.value;
  };
}

/** Computes once per object. The result is kept beside the object, which stays plain data that can be hashed. */
export function memoized<K extends object, V extends object>(compute: (key: K) => V): (key: K) => V {
  const results = new WeakMap<K, V>();
  return (key: K): V => {
    const known = results.get(key);
    if (known) return known;
    const result = compute(key);
    results.set(key, result);
    return result;
  };
}

/** Computes once per text. */
export function memoizedBy<V extends object>(compute: (key: string) => V): (key: string) => V {
  const results = new Map<string, V>();
  return (key: string): V => {
    const result = results.get(key) ?? compute(key);
    results.set(key, result);
    return result;
  };
}

/** For work that is started now and awaited later, or never. Only whoever awaits it gets its error. */
export function inBackground<T>(work: Promise<T>): Promise<T> {
  work.catch(() => {});
  return work;
}
