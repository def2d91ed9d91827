function setOf(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

/** Grammar, and the courtesies that any request may be wrapped in. They say nothing of its subject. */
export const FILLERS = setOf(`
  a an the this that these those some any each both few other own same such all
  i me my myself we us our you your yourself he him his she her it its they them their
  anyone someone anything something everything
  am is are was were be been being do does did have has had
  can could may might must shall should will would
  s t m d ll re ve don
  about after against as at between by during for from in into of on over through to under until
  with within without
  and or but nor so if because while than then also additionally finally lastly
  no not very really just only too more most again once now ever even still yet well here there
  what which
  hello hi hey please kindly thank thanks
  want need like help assist assistance let know tell give provide able possible
  wondering interested looking
  的 了 吗 呢 吧 啊 我 你 您 他 她 它 们 请 是 在 和 与 及 或 把 被 这 那
`);

/** They tell "where is my order" from "how many did I order", and are no subject by themselves. */
export const HINTS = setOf(`
  where when who whom why how many much
  one two three four five six seven eight nine ten
`);
