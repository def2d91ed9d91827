export const KINDS = ['typescript', 'javascript', 'python', 'http', 'instructions'] as const;

export type Kind = (typeof KINDS)[number];
