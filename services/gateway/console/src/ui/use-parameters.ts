import { useSearchParams } from 'react-router';

type Parameters<Name extends string> = Partial<Record<Name, string>>;

/** State that lives in the address, so that a link leads to the same view. An empty value removes one. */
export function useParameters<Name extends string>(): [
  Parameters<Name>,
  (changes: Parameters<Name>) => void,
] {
  const [current, replace] = useSearchParams();
  const change = (changes: Parameters<Name>) => {
    const all = { ...Object.fromEntries(new URLSearchParams(location.search)), ...changes };
    const kept = Object.entries(all).filter((entry): entry is [string, string] => !!entry[1]);
    replace(kept, { replace: true, preventScrollReset: true, flushSync: true });
  };
  return [Object.fromEntries(current) as Parameters<Name>, change];
}
