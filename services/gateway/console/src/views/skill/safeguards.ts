import type { Safeguard } from '#contract';
import { defineText } from '../../i18n/language.js';

export const useSafeguardText = defineText<{ weaker: string; losses: Record<Safeguard, string> }>({
  en: {
    weaker: 'Weaker',
    losses: {
      risk: 'It is no longer marked as high risk.',
      approval: 'Its calls need less approval.',
      write: 'It no longer counts as a write, so its calls may be repeated freely.',
      single_run: 'The mesh may now send its writes again.',
      undo: 'A step is no longer undone when a later one fails.',
      permissions: 'A permission is no longer needed to call it.',
      internal: 'It is no longer internal, so agents can call it.',
      end_user: 'It can be called without an end user.',
      domain: "It leaves its domain, and that domain's guard.",
      input_limit: 'A limit on its input is looser.',
      load_limit: 'It accepts more calls.',
      masking: 'A sensitive value is no longer masked.',
      private_cache: 'Callers now share its cached answers.',
      sandbox: 'It gets more secrets, settings, hosts or files.',
      destination: 'It sends calls somewhere new.',
      rollout: 'Its rollouts may be judged less strictly.',
    },
  },
  zh: {
    weaker: '防护减弱',
    losses: {
      risk: '不再标记为高风险。',
      approval: '调用所需的审批减少了。',
      write: '不再视为写操作，调用可能被随意重复。',
      single_run: '网格现在可能重发它的写操作。',
      undo: '后续步骤失败时，某个步骤不再被撤销。',
      permissions: '调用不再需要某项权限。',
      internal: '不再是内部技能，智能体可以直接调用。',
      end_user: '不指定终端用户也能调用。',
      domain: '它将离开原领域及该领域的守卫。',
      input_limit: '输入的限制放宽了。',
      load_limit: '可接受的调用量增加了。',
      masking: '某个敏感值不再被隐藏。',
      private_cache: '缓存的结果改为在调用方之间共享。',
      sandbox: '它能使用更多密钥、配置、主机或文件。',
      destination: '调用会发往新的目标。',
      rollout: '灰度发布的判定可能更宽松。',
    },
  },
});
