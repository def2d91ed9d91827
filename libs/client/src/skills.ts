/** Each skill's input and output, by name. The file that `skillbus types` writes fills it in. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface Skills {}

/** The input may be left out if no field of it is required. */
export type TypedArguments<Skill, Options> = Skill extends { input: infer Input }
  ? Record<string, never> extends Input
    ? [input?: Input, options?: Options]
    : [input: Input, options?: Options]
  : never;

export type TypedOutput<Skill> = Skill extends { output: infer Output } ? Output : never;

/** Once there are types, a literal name must be among them. One known only at run time need not. */
export type UntypedName<Name> = [keyof Skills] extends [never]
  ? Name
  : string extends Name
    ? Name
    : never;
