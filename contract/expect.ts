// Expectations whose failures say what the backend did and what the contract asks.

import { isDeepStrictEqual } from "node:util";

/** A way in which the backend departs from the contract. */
export class Breach extends Error {}

export function excerpt(text: string): string {
  return text.length > 300 ? `${text.slice(0, 300)}…` : text;
}

export function expectThat(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Breach(otherwise);
}

export function expectEqual(actual: unknown, expected: unknown, what: string): void {
  const show = (value: unknown) => excerpt(JSON.stringify(value) ?? "nothing");
  const message = `${what}: expected ${show(expected)}, got ${show(actual)}`;
  expectThat(isDeepStrictEqual(actual, expected), message);
}

/** Compares only the fields that `expected` has. */
export function expectFields(
  actual: Record<string, unknown>,
  expected: object,
  what: string,
): void {
  for (const [field, value] of Object.entries(expected)) {
    expectEqual(actual[field], value, `\`${field}\` of ${what}`);
  }
}
