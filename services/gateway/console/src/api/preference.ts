import { useSyncExternalStore } from 'react';

export interface Preference<Value> {
  use: () => Value;
  set: (value: Value) => void;
}

/** A choice that this browser remembers. `apply` is called now, and after each change. */
export function preference<Value extends string>(
  name: string,
  choices: readonly Value[],
  usual: Value,
  apply: (value: Value) => void,
): Preference<Value> {
  const storageKey = `skillbus.v1.${name}`;
  const listeners = new Set<() => void>();
  let current = choices.find((choice) => choice === localStorage.getItem(storageKey)) ?? usual;
  apply(current);

  const subscribe = (listener: () => void) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };
  return {
    use: () => useSyncExternalStore(subscribe, () => current),
    set(value) {
      current = value;
      localStorage.setItem(storageKey, value);
      apply(value);
      for (const listener of listeners) listener();
    },
  };
}
