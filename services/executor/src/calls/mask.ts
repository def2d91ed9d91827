export const MASKED = '[redacted]';

/** Shorter lines of a value, such as the braces of a JSON key file, say nothing on their own. */
const MIN_TELLING_LINE = 16;
/** A shorter value, in another case or in base64, would turn up in other text by chance. */
const MIN_DISTINCT_LENGTH = 8;
const JSON_STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Hides some values wherever they appear, as they are or in any common encoding. */
export class Mask {
  private readonly spellings: string[];

  constructor(values: Iterable<string>) {
    this.spellings = [...new Set([...values].flatMap(partsOf).flatMap(spellingsOf))];
  }

  /** Finds every occurrence before it replaces any, so values that overlap leave nothing behind. */
  text(text: string): string {
    let hidden: Uint8Array | undefined;
    for (const spelling of this.spellings) {
      let hiddenTo = 0;
      for (let at = text.indexOf(spelling); at >= 0; at = text.indexOf(spelling, at + 1)) {
        hidden ??= new Uint8Array(text.length);
        hidden.fill(1, Math.max(at, hiddenTo), at + spelling.length);
        hiddenTo = at + spelling.length;
      }
    }
    if (!hidden) return text;

    let masked = '';
    let shownFrom = 0;
    for (let at = hidden.indexOf(1); at >= 0; at = hidden.indexOf(1, shownFrom)) {
      masked += text.slice(shownFrom, at) + MASKED;
      shownFrom = hidden.indexOf(0, at);
      if (shownFrom < 0) return masked;
    }
    return masked + text.slice(shownFrom);
  }

  /** Works token by token, so that the text stays JSON and other numbers keep their digits. */
  json(json: string): string {
    if (this.spellings.length === 0) return json;
    return json.replace(JSON_STRING_OR_NUMBER, (token) => {
      if (!token.startsWith('"')) return this.spellings.includes(token) ? `"${MASKED}"` : token;
      const text = JSON.parse(token) as string;
      const masked = this.text(text);
      return masked === text ? token : JSON.stringify(masked);
    });
  }
}

/** A value of several lines, such as a private key, is often printed a line at a time. */
function partsOf(value: string): string[] {
  const lines = value.split(/\r?\n/).filter((line) => line.length >= MIN_TELLING_LINE);
  return value.trim() === '' ? [] : [...new Set([value, value.trim(), ...lines])];
}

function spellingsOf(value: string): string[] {
  const escaped = escapesOf(value);
  if (value.length < MIN_DISTINCT_LENGTH) return escaped;
  // A URL's host and a header's name lose their case, and some servers write `%2f`.
  const recased = [value.toLowerCase(), value.toUpperCase()];
  const lowerHex = escaped.map((text) =>
    text.replace(/%[\dA-F]{2}/g, (code) => code.toLowerCase()),
  );
  return [...escaped, ...recased, ...lowerHex, ...base64Of(value)];
}

/** Inside a longer text, as in Basic credentials, a value may start at any of three offsets. */
function base64Of(value: string): string[] {
  const bytes = Buffer.from(value);
  return [0, 1, 2].flatMap((offset) => {
    const shifted = Buffer.concat([Buffer.alloc(offset), bytes]);
    // The characters at each end also depend on what stands beside the value.
    const [from, to] = [Math.ceil((offset * 4) / 3), Math.floor((shifted.length * 4) / 3)];
    return [
      shifted.toString('base64').slice(from, to),
      shifted.toString('base64url').slice(from, to),
    ];
  });
}

function escapesOf(value: string): string[] {
  if (/^[\w.-]+$/.test(value)) return [value];

  // The round trip replaces a lone surrogate, on which the URL encoders would throw.
  const wellFormed = Buffer.from(value).toString();
  const json = JSON.stringify(value).slice(1, -1);
  // As Python's repr and Node's inspect write it.
  const quoted = json.replaceAll('\\"', '"');
  const component = encodeURIComponent(wellFormed);
  const strict = component.replace(/[!'()*]/g, (char) => `%${hex(char, 2).toUpperCase()}`);
  return [
    value,
    json,
    quoted,
    quoted.replaceAll("'", "\\'"),
    json.replaceAll('/', '\\/'),
    json.replace(/[\u007f-\uffff]/g, (char) => `\\u${hex(char, 4)}`),
    value
      .replaceAll('&', '&amp;')
      .replaceAll('<', '&lt;')
      .replaceAll('>', '&gt;')
      .replaceAll('"', '&quot;'),
    encodeURI(wellFormed),
    new URLSearchParams({ v: value }).toString().slice('v='.length),
    component,
    strict,
    strict.replaceAll('%2F', '/'),
    strict.replaceAll('%20', '+'),
  ];
}

function hex(char: string, digits: number): string {
  return char.charCodeAt(0).toString(16).padStart(digits, '0');
}
