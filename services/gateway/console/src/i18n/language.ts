import { preference } from '../api/preference.js';

export type Language = 'en' | 'zh';

export const LOCALES: Record<Language, string> = { en: 'en', zh: 'zh-CN' };

export const language = preference<Language>(
  'language',
  ['en', 'zh'],
  navigator.language.startsWith('zh') ? 'zh' : 'en',
  (value) => (document.documentElement.lang = LOCALES[value]),
);

/** Makes the hook that gives a view its words. A missing translation does not compile. */
export function defineText<Text>(texts: { en: Text; zh: NoInfer<Text> }): () => Text {
  return () => texts[language.use()];
}
