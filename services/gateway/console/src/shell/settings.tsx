import { Languages, Moon, Sun, SunMoon } from 'lucide-react';
import type { ReactNode } from 'react';
import { preference } from '../api/preference.js';
import { language, LOCALES } from '../i18n/language.js';
import { Button } from '../ui/index.js';
import { useText } from './text.js';

const THEMES = {
  system: { icon: SunMoon, next: 'dark' },
  dark: { icon: Moon, next: 'light' },
  light: { icon: Sun, next: 'system' },
} as const;

const theme = preference<keyof typeof THEMES>(
  'theme',
  ['system', 'dark', 'light'],
  'system',
  (value) => (document.documentElement.dataset.theme = value),
);

export function Settings(): ReactNode {
  const chosen = theme.use();
  const { icon, next } = THEMES[chosen];
  const other = language.use() === 'en' ? 'zh' : 'en';
  return (
    <>
      <Button
        kind="quiet"
        icon={Languages}
        label={other === 'zh' ? '中文' : 'English'}
        lang={LOCALES[other]}
        onClick={() => language.set(other)}
      />
      <Button
        kind="quiet"
        icon={icon}
        label={useText().theme[chosen]}
        onClick={() => theme.set(next)}
      />
    </>
  );
}
