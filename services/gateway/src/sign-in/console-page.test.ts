import { expect, test } from 'vitest';
import { consolePage, localPage } from './console-page.js';

test.each([
  ['/confirm/1?a=b', '/confirm/1?a=b'],
  ['/.//other.example.test/', '/console/'],
  ['https://other.example.test/confirm/1', '/console/'],
])('after proving who they are, %p leads to %p', (asked, page) => {
  expect(localPage(asked)).toBe(page);
});

test.each([
  ['/console/keys?q=a', '/console/keys?q=a'],
  ['/console/keys?sign_in_error=refused', '/console/keys'],
  ['https://other.example.test/console/keys', '/console/'],
  ['//other.example.test/console/keys', '/console/'],
  ['/\\other.example.test/console/keys', '/console/'],
  ['/console/../metrics', '/console/'],
  [['/console/a', '/console/b'], '/console/'],
  [undefined, '/console/'],
])('after signing in, %p leads to %p', (asked, page) => {
  expect(consolePage(asked)).toBe(page);
});
