import type { Expected, MeshErrorCode, Violation } from '#contract';
import { type ErrorBody, type ErrorReason, isMeshErrorCode, type Role } from '#protocol';

export interface Wording {
  text: string;
  /** The mesh's English message, where it has particulars that `text` lacks. */
  original?: string;
}

export const ROLES_IN_CHINESE: Record<Role, string> = {
  agent: '智能体',
  publisher: '发布者',
  approver: '审批人',
  admin: '管理员',
};

/** Each must be true of every error with its code. */
const CODES: Record<MeshErrorCode, string> = {
  BAD_REQUEST: '请求有误，请修改后重试。',
  UNAUTHENTICATED: '无法确认你的身份，请重新登录。',
  FORBIDDEN: '此操作不被允许。',
  APPROVAL_REQUIRED: '此操作需要先获得批准。',
  CONNECTION_REQUIRED: '终端用户需要先关联自己的账号。',
  SKILL_DISABLED: '技能已停用，需由运维人员启用。',
  SKILL_NOT_FOUND: '找不到该技能或版本。',
  NOT_FOUND: '找不到所请求的内容。',
  CONFLICT: '此操作与当前状态冲突。',
  IDEMPOTENCY_CONFLICT: '该幂等键已用于另一个调用，请换用新的键。',
  IN_PROGRESS: '同一个写操作仍在执行，请稍后再查询结果。',
  JOB_RUNNING: '任务仍在进行，尚未结束。',
  SKILL_RETIRED: '该技能或版本已下线。',
  CONTRACT_CHANGED: '技能的契约已变更，请按新的契约调用。',
  TOO_LARGE: '内容超出了大小限制。',
  INVALID_INPUT: '输入不符合技能的契约。',
  RATE_LIMITED: '已达到限额，请稍后重试。',
  CALL_CANCELLED: '调用已被取消。',
  SKILL_FAILED: '技能执行失败。',
  INVALID_OUTPUT: '技能的输出不符合其契约，因此未返回。',
  OVERLOADED: '负载过高，请稍后重试。',
  UNAVAILABLE: '所需的服务目前不可用。',
  CIRCUIT_OPEN: '技能近期多次失败，熔断器已打开，请稍后重试。',
  TIMEOUT: '未能在时限内得到结果。',
  OUTCOME_UNKNOWN: '结果未知：写操作可能已经生效。',
};

const TYPES: Partial<Record<string, string>> = {
  string: '文本',
  integer: '整数',
  number: '数字',
  boolean: '布尔值',
  array: '列表',
  object: '对象',
  null: '空值',
};

type Demands = { [Keyword in keyof Expected]-?: (limit: Required<Expected>[Keyword]) => string };

const DEMANDS: Demands = {
  type: (types) => `应为${types.map((type) => TYPES[type] ?? type).join('或')}`,
  enum: (values) => `只能是 ${values.map((value) => JSON.stringify(value)).join('、')}`,
  minimum: (limit) => `不能小于 ${limit}`,
  exclusiveMinimum: (limit) => `必须大于 ${limit}`,
  maximum: (limit) => `不能大于 ${limit}`,
  exclusiveMaximum: (limit) => `必须小于 ${limit}`,
  multipleOf: (divisor) => `必须是 ${divisor} 的倍数`,
  minLength: (limit) => `至少 ${limit} 个字符`,
  maxLength: (limit) => `最多 ${limit} 个字符`,
  pattern: (source) => `必须匹配 ${source}`,
  format: (name) => `格式应为 ${name}`,
  minItems: (limit) => `至少 ${limit} 项`,
  maxItems: (limit) => `最多 ${limit} 项`,
  uniqueItems: () => '不能有重复项',
  minProperties: (limit) => `至少 ${limit} 个字段`,
  maxProperties: (limit) => `最多 ${limit} 个字段`,
  items: (each) => `每一项${demandsOf(each)}`,
};

function demandsOf(expected: Expected): string {
  const keywords = (Object.keys(DEMANDS) as (keyof Expected)[]).filter((each) => each in expected);
  return keywords.map((keyword) => DEMANDS[keyword](expected[keyword] as never)).join('，');
}

/** Undefined if only its English message says what is wrong. */
export function violationInChinese({ missing, expected }: Violation): string | undefined {
  return missing ? '必须填写' : expected && demandsOf(expected);
}

function reasonInChinese(reason: ErrorReason): string | undefined {
  switch (reason.kind) {
    case 'malformed_key':
      return '这不是密钥。密钥的形式是 sb_<id>_<secret>。';
    case 'unknown_key':
      return '此网格中没有这个密钥，请向运维人员申请。';
    case 'key_expired':
      return '此密钥已过期，请向运维人员申请新的密钥。';
    case 'key_revoked':
      return '此密钥已吊销，请向运维人员申请新的密钥。';
    case 'session_ended':
      return '会话已结束，请重新登录。';
    case 'missing_role':
      return `此操作需要${reason.roles.map((role) => ROLES_IN_CHINESE[role]).join('或')}角色。`;
    case 'missing_permission':
      return `此密钥缺少权限 ${reason.permissions.join('、')}，请联系运维人员。`;
    case 'outside_domains':
      return '该技能不在此密钥的领域之内，请联系运维人员。';
    case 'user_required':
      return '此技能代表终端用户执行，请填写该用户的 ID。';
    case 'user_token_required':
      return '此密钥只能代表已验证的用户，请求中必须带上 User-Token。';
    case 'invalid_user_token':
      return '用户令牌无效或已过期。';
    case 'unknown_token':
      return '此网格中没有这个令牌，请重新登录。';
    case 'not_connected':
      return `该用户需要先连接自己的 ${reason.connection} 账户。`;
    case 'own_request':
      return '不能批准自己的请求，请由另一个人来批准。';
    case 'already_decided':
      return '该请求已经处理或已过期，不能再更改。';
    case 'domains_required':
      return '发布者的密钥必须指定领域，或用 * 表示全部领域。';
    case 'breaking_changes':
      return '此版本可能破坏现有调用方。请撤销这些改动，或作为新的主版本发布。';
  }
}

export function errorInChinese(error: Omit<ErrorBody, 'retryable'>): Wording {
  const { code, message, reason, details = [], suggestions = [], replacement } = error;
  // A declared error is in its author's words.
  if (!isMeshErrorCode(code)) return { text: message };
  // A newer mesh may give a reason that this page does not know.
  const cause = reason && reasonInChinese(reason);

  const faults = details.flatMap((detail) => {
    const fault = violationInChinese(detail);
    return fault ? `${detail.path.slice(1)} ${fault}。`.trimStart() : [];
  });
  const text = [
    cause ?? CODES[code],
    ...faults,
    suggestions.length > 0 ? `你要找的是不是 ${suggestions.join('、')}？` : '',
    replacement ? `请改用 ${replacement}。` : '',
  ].join('');
  const isWhole = details.length > 0 ? faults.length === details.length : cause !== undefined;
  return { text, original: isWhole ? undefined : message };
}
