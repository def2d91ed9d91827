import { createHmac } from 'node:crypto';
import type { Notice } from '#events';

export const WEBHOOK_FORMATS = ['json', 'slack', 'dingtalk'] as const;

export type WebhookFormat = (typeof WEBHOOK_FORMATS)[number];

export interface Webhook {
  url: string;
  format: WebhookFormat;
  secret?: string;
}

export interface WebhookRequest {
  url: string;
  headers: Record<string, string>;
  body: string;
}

const SECRET_PREFIX = 'whsec_';

/** One attempt at delivery. Receivers refuse old signatures, so each attempt is signed anew. */
export function webhookRequest(webhook: Webhook, notice: Notice, now: number): WebhookRequest {
  const { url, format, secret } = webhook;
  const body = JSON.stringify(payloadOf(format, notice));
  const seconds = Math.floor(now / 1000);
  const headers: WebhookRequest['headers'] = {
    'content-type': 'application/json; charset=utf-8',
    'webhook-id': notice.id,
    'webhook-timestamp': String(seconds),
  };
  if (secret === undefined) return { url, headers, body };
  if (format === 'dingtalk') return { url: signForDingTalk(url, secret, now), headers, body };
  const signature = standardSignature(secret, notice.id, seconds, body);
  return { url, headers: { ...headers, 'webhook-signature': signature }, body };
}

/** https://www.standardwebhooks.com */
export function standardSignature(
  secret: string,
  id: string,
  seconds: number,
  body: string,
): string {
  const key = secret.startsWith(SECRET_PREFIX)
    ? Buffer.from(secret.slice(SECRET_PREFIX.length), 'base64')
    : secret;
  return `v1,${hmac(key, `${id}.${seconds}.${body}`)}`;
}

function payloadOf(format: WebhookFormat, { id, type, at, summary, data }: Notice): object {
  // A DingTalk robot can be set to take only messages with a keyword. This gives it one.
  const text = `Skillbus: ${summary}`;
  switch (format) {
    case 'json':
      return { format: 1, id, type, timestamp: at, summary, data };
    case 'slack':
      return {
        text: escapeForSlack(text),
        mrkdwn: false,
        unfurl_links: false,
        unfurl_media: false,
      };
    case 'dingtalk':
      // A text message has no markup, and mentions only those that `at` names.
      return { msgtype: 'text', text: { content: text }, at: { isAtAll: false } };
  }
}

function escapeForSlack(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

function signForDingTalk(url: string, secret: string, now: number): string {
  const signed = new URL(url);
  signed.searchParams.set('timestamp', String(now));
  signed.searchParams.set('sign', hmac(secret, `${now}\n${secret}`));
  return signed.href;
}

function hmac(key: string | Buffer, text: string): string {
  return createHmac('sha256', key).update(text).digest('base64');
}
