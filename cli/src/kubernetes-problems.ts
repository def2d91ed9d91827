import { type Contract, type Problem, RAW_SOCKETS } from '#contract';

/** What a skill needs of the operator in a restricted pod, which has Node 26 and no bubblewrap. */
export function kubernetesProblems({ name, implementation, network, files }: Contract): Problem[] {
  if (!('entry' in implementation)) return [];
  const needs = [
    implementation.kind === 'python' &&
      "A restricted pod cannot sandbox Python, so this skill is refused there unless its domain is `trusted` (SKILLBUS_TRUSTED=true). Give it a domain of its own, as it can then read all of that executor's secrets.",
    network.includes(RAW_SOCKETS) &&
      `Raw sockets are refused unless its executor lists ${name} in SKILLBUS_RAW_SOCKETS.`,
    files.length > 0 &&
      'Its `files` must be mounted in the pod, and listed in SKILLBUS_ALLOWED_FILES.',
  ];
  return needs
    .filter((message) => message !== false)
    .map((message) => ({ severity: 'warning', file: implementation.entry, line: 1, message }));
}
