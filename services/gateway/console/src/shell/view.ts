import type { LucideIcon } from 'lucide-react';
import type { ComponentType } from 'react';
import type { RouteObject } from 'react-router';
import type { OperationName } from '#protocol';
import type { Language } from '../i18n/language.js';

/** One folder of `views`: its pages, and its place in the menu. */
export interface View {
  /** It is offered to those whose role allows this operation. */
  needs: OperationName;
  menu?: {
    to: string;
    label: Record<Language, string>;
    icon: LucideIcon;
    /** Shown after the label, such as a count of what waits. */
    Extra?: ComponentType;
  };
  routes: RouteObject[];
}
