import {
  Activity,
  FilePlus,
  GitBranch,
  History,
  Hourglass,
  Inbox,
  KeyRound,
  LayoutGrid,
  type LucideIcon,
  Plug,
  Search,
} from 'lucide-react';
import type { ComponentType } from 'react';
import type { RouteObject } from 'react-router';
import type { OperationName } from '#protocol';
import type { Language } from '../i18n/language.js';
import { WaitingCount } from './inbox/waiting-count.js';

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

/** A route whose component is loaded when it is first opened. */
function page<Name extends string>(
  path: string | undefined,
  name: Name,
  load: () => Promise<Record<NoInfer<Name>, ComponentType>>,
) {
  return { path, lazy: async () => ({ Component: (await load())[name] }) };
}

/** In the order of the menu. */
export const VIEWS: View[] = [
  // Skills and their traffic.
  {
    needs: 'list',
    menu: { to: '/skills', label: { en: 'Skills', zh: '技能' }, icon: LayoutGrid },
    routes: [page('skills', 'FleetPage', () => import('./fleet/fleet-page.js'))],
  },
  {
    needs: 'inspect',
    routes: [
      {
        ...page('skills/:name', 'SkillPage', () => import('./skill-page/skill-page.js')),
        children: [
          { index: true, ...page(undefined, 'Overview', () => import('./skill/overview.js')) },
          page('contract', 'ContractTab', () => import('./skill/contract.js')),
          page('versions', 'Versions', () => import('./skill/versions.js')),
          page('release', 'Release', () => import('./rollouts/release.js')),
          page('try', 'TryIt', () => import('./try/try-it.js')),
        ],
      },
    ],
  },
  {
    needs: 'rollout.status',
    menu: { to: '/rollouts', label: { en: 'Rollouts', zh: '灰度发布' }, icon: GitBranch },
    routes: [page('rollouts', 'RolloutsPage', () => import('./rollouts/rollouts-page.js'))],
  },
  {
    needs: 'audit.query',
    menu: { to: '/calls', label: { en: 'Calls', zh: '调用' }, icon: Activity },
    routes: [
      page('calls', 'CallsPage', () => import('./calls/calls-page.js')),
      page('calls/:id', 'CallPage', () => import('./calls/call-page.js')),
    ],
  },
  {
    needs: 'jobs.list',
    menu: { to: '/jobs', label: { en: 'Jobs', zh: '任务' }, icon: Hourglass },
    routes: [
      page('jobs', 'JobsPage', () => import('./jobs/jobs-page.js')),
      page('jobs/:id', 'JobPage', () => import('./jobs/job-page.js')),
    ],
  },

  // People and their decisions.
  {
    needs: 'approvals.list',
    menu: {
      to: '/approvals',
      label: { en: 'Approvals', zh: '审批' },
      icon: Inbox,
      Extra: WaitingCount,
    },
    routes: [
      page('approvals', 'InboxPage', () => import('./inbox/inbox-page.js')),
      page('approvals/:id', 'ApprovalPage', () => import('./approvals/approval-page.js')),
    ],
  },
  {
    needs: 'reviews.get',
    routes: [page('approvals/reviews/:id', 'ReviewPage', () => import('./reviews/review-page.js'))],
  },
  {
    needs: 'publish',
    menu: { to: '/editor', label: { en: 'Register', zh: '注册技能' }, icon: FilePlus },
    routes: [page('editor/:name?', 'EditorPage', () => import('./editor/editor-page.js'))],
  },
  {
    needs: 'search',
    menu: { to: '/search', label: { en: 'Search', zh: '搜索' }, icon: Search },
    routes: [page('search', 'SearchPage', () => import('./search/search-page.js'))],
  },
  {
    needs: 'keys.list',
    menu: { to: '/keys', label: { en: 'Keys', zh: '密钥' }, icon: KeyRound },
    routes: [page('keys', 'KeysPage', () => import('./keys/keys-page.js'))],
  },
  {
    needs: 'connections.add',
    menu: { to: '/connections', label: { en: 'Connections', zh: '连接' }, icon: Plug },
    routes: [
      page('connections', 'ConnectionsPage', () => import('./connections/connections-page.js')),
    ],
  },
  {
    needs: 'audit.query',
    menu: { to: '/changes', label: { en: 'Changes', zh: '变更记录' }, icon: History },
    routes: [page('changes', 'ChangesPage', () => import('./changes/changes-page.js'))],
  },
];
