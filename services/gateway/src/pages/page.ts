import { createHash } from 'node:crypto';
import type { FastifyReply, FastifyRequest } from 'fastify';

/** Text that is safe to put in a page as it is. */
class Html {
  constructor(readonly text: string) {}
}

type Content = Html | string | undefined | false | Content[];

export interface Page {
  title: string;
  body: Html;
  status?: number;
}

const STYLE = `
:root { color-scheme: light dark; background: Canvas; font: 16px/1.5 system-ui, sans-serif }
main { max-width: 36rem; margin: 3rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.5rem; line-height: 1.25 }
dt { font-weight: 600 }
dd { margin: 0 0 .75rem }
pre { padding: 1rem; border: 1px solid GrayText; border-radius: .5rem; white-space: pre-wrap }
button, input { font: inherit; padding: .5rem 1rem; margin: .25rem .5rem .25rem 0 }
`;

const PAGE_HEADERS = {
  'Content-Type': 'text/html; charset=utf-8',
  'Cache-Control': 'no-store',
  // With no `form-action`, which would also stop a form's redirect to another site.
  'Content-Security-Policy': [
    "default-src 'none'",
    `style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`,
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
};

const STYLE_ELEMENT = new Html(`<style>${STYLE}</style>`);

/** A template tag that escapes every value which is not `Html` already. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(String.raw({ raw: parts }, ...values.map(render)));
}

function render(content: Content): string {
  if (content instanceof Html) return content.text;
  if (Array.isArray(content)) return content.map(render).join('');
  return content ? content.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`) : '';
}

/** A page with no script, for people who need not have access to the console. */
export function sendPage(response: FastifyReply, { title, body, status = 200 }: Page): void {
  const page = html`<!doctype html>
    <html lang="en">
      <head>
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title} · Skillbus</title>
        ${STYLE_ELEMENT}
      </head>
      <body>
        <main>
          <h1>${title}</h1>
          ${body}
        </main>
      </body>
    </html>`;
  void keepOpener(response).status(status).headers(PAGE_HEADERS).send(page.text);
}

export function redirect(response: FastifyReply, location: string): void {
  void keepOpener(response).header('Cache-Control', 'no-store').redirect(location, 303);
}

/** A client may open these pages in a pop-up, and must still reach it when they lead back. */
export function keepOpener(response: FastifyReply): FastifyReply {
  return response.removeHeader('Cross-Origin-Opener-Policy');
}

export function formOf({ body }: FastifyRequest): Partial<Record<string, string>> {
  return Object.fromEntries(new URLSearchParams(Buffer.isBuffer(body) ? body.toString() : ''));
}
