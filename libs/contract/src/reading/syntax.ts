import type { Syntax } from './values.js';

/** Safe as one token of a NATS subject. It takes every name of the Agent Skills specification. */
export const SKILL_NAME: Syntax = {
  pattern: /^\w[\w-]{0,63}$/,
  cure: 'Use up to 64 letters, digits, _ and -, not starting with -, such as get_order.',
};

export const DOMAIN: Syntax = {
  pattern: /^[A-Za-z0-9_][\w-]{0,63}$/,
  cure: 'Use up to 64 letters, digits, _ and -, such as orders.',
};

export const CONNECTION_NAME: Syntax = {
  pattern: /^[\w-]{1,64}$/,
  cure: 'Write the name that "skillbus connections add" gave it, such as calendar.',
};

export const ERROR_CODE: Syntax = {
  pattern: /^[A-Z][A-Z0-9_]{0,63}$/,
  cure: 'Use up to 64 capitals, digits and _, such as ORDER_NOT_FOUND.',
};

export const PERMISSION: Syntax = {
  pattern: /^(?=.{1,128}$)[\w./-]+(?::[\w./-]+)*$/,
  cure: 'Write a list of names without spaces or wildcards, such as [order:read, order:write].',
};

/** Of a secret or a variable. */
export const SETTING_NAME: Syntax = {
  pattern: /^[A-Za-z_]\w{0,127}$/,
  cure: 'Write a list of names made of letters, digits and _, such as [SHOP_TOKEN].',
};

/** An entry of `network`: a host, a variable that holds one or a URL, or `*`. */
export const HOST: Syntax = {
  pattern:
    /^(?:\*|\$\{(?!user\})[A-Za-z_]\w{0,127}\}|(?:(?:\*\.)?[\w.-]{1,253}|\[[\da-fA-F:.]{2,45}\])(?::\d{1,5})?)$/,
  cure: 'Write a host without a scheme or a path, such as api.example.com or localhost:8080, or a variable in quotes, such as "${SHOP_URL}".',
};

/** An entry of `files`. */
export const HOST_PATH: Syntax = {
  pattern:
    /^(?!.*\/\.\.(?:\/|:rw$|$))(?:\/|\$\{(?!user\})[A-Za-z_]\w{0,127}\})[^\p{Cc}*{}]{0,256}$/u,
  cure: 'Write an absolute path without .. or *, such as /srv/data, /srv/out:rw or "${DATA_DIR}". The skill\'s own folder needs no entry.',
};

export const HEADER_NAME: Syntax = {
  pattern: /^[\w!#$%&'*+.^`|~-]{1,128}$/,
  cure: 'Use letters, digits and -, such as X-Api-Key.',
};

export const SHORT_TEXT: Syntax = {
  pattern: /^\P{Cc}{1,256}$/u,
  cure: 'Write one line of at most 256 characters.',
};

export const DATE: Syntax = {
  pattern: /^\d{4}-\d\d-\d\d$/,
  cure: 'Write a day of the calendar as YYYY-MM-DD.',
};
