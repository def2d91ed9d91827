import type { Notice } from '#events';
import { type Webhook, type WebhookFormat, webhookRequest } from './webhook-request.js';

const TIMEOUT_MS = 15_000;
const MAX_ANSWER_BYTES = 64 * 1024;

/**
 * Makes one attempt, and gives the reason if it failed. The reason quotes neither an error's
 * message nor the answer, since either may repeat the URL, which is a secret.
 */
export async function postNotice(webhook: Webhook, notice: Notice): Promise<string | undefined> {
  const { Agent, request } = await import('undici');
  const { url, headers, body } = webhookRequest(webhook, notice, Date.now());
  const dispatcher = new Agent({ maxResponseSize: MAX_ANSWER_BYTES });
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const answer = await request(url, { method: 'POST', headers, body, dispatcher, signal });
    const text = await answer.body.text().catch(() => '');
    return refusalIn(webhook.format, answer.statusCode, text);
  } catch (error) {
    if (signal.aborted) return `no answer within ${TIMEOUT_MS / 1000} s`;
    return (error as NodeJS.ErrnoException).code ?? 'the request failed';
  } finally {
    await dispatcher.destroy();
  }
}

function refusalIn(format: WebhookFormat, status: number, text: string): string | undefined {
  if (status < 200 || status >= 300) return `status ${status}`;
  if (format !== 'dingtalk') return undefined;
  // DingTalk answers 200 to everything.
  const code = dingTalkCode(text);
  if (code === 0) return undefined;
  return Number.isNaN(code)
    ? 'the answer is not from a DingTalk robot'
    : `DingTalk errcode ${code}`;
}

function dingTalkCode(text: string): number {
  try {
    return Number((JSON.parse(text) as { errcode?: unknown }).errcode);
  } catch {
    return NaN;
  }
}
