import { expect, test } from 'vitest';
import { html } from './page.js';

test('a page escapes text once, and leaves out what is absent', () => {
  const items = ['<b>', `"a" & 'b'`].map((text) => html`<i>${text}</i>`);
  expect(html`<p>${items}${undefined}${false}</p>`.text).toBe(
    '<p><i>&#60;b&#62;</i><i>&#34;a&#34; &#38; &#39;b&#39;</i></p>',
  );
});
