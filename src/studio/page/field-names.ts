/** The library's advice names its options, and here each option is a field. */
const FIELDS: readonly (readonly [option: RegExp, field: string])[] = [
  [/\bset missingReward( or terminalReward)?/g, 'set "Silence scores"'],
  [/\bSet rewardRange to/g, 'Set "Least reward" and "Greatest reward" to'],
  [/\boutside rewardRange\b/g, "outside the reward range"],
  [/\bthe "outcome" option/g, "the Outcome field"],
];

export function inFields(sentence: string): string {
  return FIELDS.reduce((text, [option, field]) => text.replace(option, field), sentence);
}
