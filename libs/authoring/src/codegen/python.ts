import { oneLine } from '../text/index.js';
import type { Declaration, Member, SkillTypes, Type } from './declarations.js';

const KEYWORDS = new Set(
  `False None True and as assert async await break class continue def del elif else except finally
  for from global if import in is lambda nonlocal not or pass raise return try while with yield`.split(
    /\s+/,
  ),
);

const SCALARS = { string: 'str', number: 'float', integer: 'int', boolean: 'bool', null: 'None' };

/** It imports only the standard library when it runs, on Python 3.9 and later. */
const PREAMBLE = `# Written by "skillbus types". Run it again instead of editing this file.

from __future__ import annotations

import typing as t

if t.TYPE_CHECKING:
    from typing_extensions import NotRequired, TypeAlias

_Output = t.TypeVar("_Output", covariant=True)


class Reply(t.Protocol[_Output]):
    @property
    def ok(self) -> bool: ...
    @property
    def output(self) -> _Output | None: ...
    @property
    def error(self) -> t.Any: ...
    @property
    def meta(self) -> dict[str, t.Any]: ...
    def unwrap(self) -> _Output: ...`;

const TYPED = `def typed(client: object) -> Skills:
    """The same client, with \`invoke\` typed by skill name."""
    return t.cast(Skills, client)`;

type Wrap = (type: string) => string;

export function renderPython(skills: SkillTypes[]): string {
  const calls = invokeOverloads(skills, ', **options: t.Any', (output) => `Reply[${output}]`);
  const blocks = [
    PREAMBLE,
    ...skills.flatMap(({ declarations }) => declarations.map(declaration)),
    ['class Skills(t.Protocol):', ...(calls.length > 0 ? calls : ['    pass'])].join('\n'),
    contextClass('Context', 'def', skills, (value) => value),
    contextClass('AsyncContext', 'async def', skills, (value) => `t.Awaitable[${value}]`),
    TYPED,
  ];
  return `${blocks.join('\n\n\n')}\n`;
}

function invokeOverloads(skills: SkillTypes[], options: string, returned: Wrap): string[] {
  return skills.flatMap(({ skill, stem }) => [
    ...(skills.length > 1 ? ['    @t.overload'] : []),
    `    def invoke(self, name: t.Literal["${skill.name}"], input: ${stem}Input${options}) -> ${returned(`${stem}Output`)}: ...`,
  ]);
}

function contextClass(name: string, def: string, skills: SkillTypes[], returned: Wrap): string {
  return [
    `class ${name}(t.Protocol):`,
    `    """The ctx of "${def} execute". Its other attributes are not typed."""`,
    '',
    '    def __getattr__(self, name: str) -> t.Any: ...',
    '    def progress(self, fraction: float, message: str | None = None) -> None: ...',
    `    def checkpoint(self, state: object) -> ${returned('None')}: ...`,
    ...invokeOverloads(skills, '', returned),
  ].join('\n');
}

/** A type in quotes is never evaluated, so it may name one that follows. */
function declaration(declared: Declaration): string {
  const { name } = declared;
  if ('alias' in declared) return `${name}: TypeAlias = ${JSON.stringify(type(declared.alias))}`;
  if (declared.members.every(fitsClass)) {
    return [`class ${name}(t.TypedDict):`, ...declared.members.flatMap(attribute)].join('\n');
  }
  const entries = declared.members.map(
    (member) => `    ${JSON.stringify(member.name)}: ${JSON.stringify(annotation(member))},`,
  );
  return [`${name} = t.TypedDict("${name}", {`, ...entries, '})'].join('\n');
}

/** In a class, a field named like a type would hide that type, and `__name` would be mangled. */
function fitsClass({ name }: Member): boolean {
  const hidesType = ['t', 'list', 'dict', ...Object.values(SCALARS)].includes(name);
  return /^(?!__)[A-Za-z_]\w*$/.test(name) && !KEYWORDS.has(name) && !hidesType;
}

function attribute(member: Member): string[] {
  const { name, description } = member;
  const note = description ? [`    ""${JSON.stringify(oneLine(description))}""`] : [];
  return [`    ${name}: ${annotation(member)}`, ...note];
}

function annotation({ required, type: held }: Member): string {
  return required ? type(held) : `NotRequired[${type(held)}]`;
}

function type(held: Type): string {
  switch (held.kind) {
    case 'any':
      return 't.Any';
    case 'literal':
      return union([held]);
    case 'list':
      return `list[${type(held.of)}]`;
    case 'map':
      return `dict[str, ${type(held.of)}]`;
    case 'union':
      return union(held.of);
    case 'named':
      return held.name;
    default:
      return SCALARS[held.kind];
  }
}

function union(types: Type[]): string {
  const literals: string[] = [];
  const others = new Set<string>();
  for (const each of types) {
    if (each.kind !== 'literal') others.add(type(each));
    else if (typeof each.value === 'boolean') literals.push(each.value ? 'True' : 'False');
    else if (typeof each.value === 'number' && !Number.isSafeInteger(each.value))
      others.add('float');
    else literals.push(JSON.stringify(each.value));
  }
  const listed = literals.length > 0 ? [`t.Literal[${literals.join(', ')}]`] : [];
  return [...listed, ...others].join(' | ') || 't.NoReturn';
}
