import { shorten } from '#contract';
import type { SkillDescription } from '#protocol';
import { parametersOf } from './parameters.js';

const MAX_SUMMARY_LENGTH = 160;

/** For the system prompt of any agent that uses the mesh. */
export const CONDUCT = [
  'After you call a skill, stop and wait for its real result. Never make one up, and never say that something was done until a result says so.',
  'If the user has not given a required value, ask them. Do not guess it.',
  'If a result is marked DEGRADED, tell the user that it may be out of date or incomplete.',
  'Only a person can confirm or approve a call. You cannot do it for them.',
].join('\n');

/** One line for each skill, by domain, under the rules of conduct. */
export function promptIndex(skills: SkillDescription[]): string {
  const domains = [...new Set(skills.map(({ domain }) => domain))].sort();
  const sections = domains.map((domain) => {
    const lines = skills.filter((skill) => skill.domain === domain).map(lineOf);
    return [`## ${domain}`, ...lines].join('\n');
  });
  const legend = 'These are the only skills. A ? marks an optional parameter.';
  return ['# Skills', CONDUCT, legend, ...sections].join('\n\n');
}

function lineOf(skill: SkillDescription): string {
  const { name, description, input_schema, effect, mode, deprecated } = skill;
  const { properties, required } = parametersOf(input_schema);
  const parameters = Object.keys(properties).map((field) =>
    Array.isArray(required) && required.includes(field) ? field : `${field}?`,
  );
  const marks = [
    effect === 'write' ? ' [write]' : '',
    mode === 'job' ? ' [job]' : '',
    deprecated ? ' [deprecated]' : '',
  ];
  const summary = shorten(description.replace(/\s+/g, ' '), MAX_SUMMARY_LENGTH);
  return `- ${name}(${parameters.join(', ')})${marks.join('')}: ${summary}`;
}
