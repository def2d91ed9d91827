import { defineText } from '../i18n/language.js';

export const useText = defineText({
  en: {
    skill: 'Skill',
    chooseSkill: 'Choose a skill',
    period: 'Period',
    periods: { '15m': '15 min', '1h': '1 hour', '24h': '24 hours', '7d': '7 days' },
    health: {
      failing: 'Failing',
      degraded: 'Degraded',
      healthy: 'Healthy',
      idle: 'No calls',
      disabled: 'Disabled',
      unknown: 'Unknown',
    },
    causes: {
      executor: 'No executor answers for its domain.',
      breaker: 'A circuit breaker is open.',
      failures: 'Calls are failing.',
      fallbacks: 'Fallbacks are answering for it.',
    },
    effects: { read: 'Read', write: 'Write' },
  },
  zh: {
    skill: '技能',
    chooseSkill: '请选择技能',
    period: '时间范围',
    periods: { '15m': '15 分钟', '1h': '1 小时', '24h': '24 小时', '7d': '7 天' },
    health: {
      failing: '故障',
      degraded: '降级',
      healthy: '健康',
      idle: '无调用',
      disabled: '已停用',
      unknown: '未知',
    },
    causes: {
      executor: '所属领域没有执行器响应。',
      breaker: '熔断器已打开。',
      failures: '有调用失败。',
      fallbacks: '正由降级方案代为响应。',
    },
    effects: { read: '读', write: '写' },
  },
});
