import { useState } from 'react';
import { useKey } from '../../api/session.js';
import type { Files } from './source.js';

interface Draft {
  files: Files;
  isEdited: boolean;
  edit: (path: string, text: string) => void;
  forget: () => void;
}

/** The tab keeps what is typed, so that it outlives a reload and the end of a session. */
export function useFiles(folder: string, initial: Files): Draft {
  const storageKey = `skillbus.v1.draft.${useKey().caller.id}.${folder}`;
  const [typed, setTyped] = useState(
    () => JSON.parse(sessionStorage.getItem(storageKey) ?? 'null') as Files | null,
  );
  const [original] = useState(initial);
  const files = typed ?? original;
  return {
    files,
    isEdited: typed !== null,
    edit(path, text) {
      const edited = { ...files, [path]: text };
      setTyped(edited);
      sessionStorage.setItem(storageKey, JSON.stringify(edited));
    },
    forget: () => sessionStorage.removeItem(storageKey),
  };
}
