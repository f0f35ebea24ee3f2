// What the minimal calls accept, and the field errors for what they refuse.

import { z } from "zod";
import { type FieldError, Problem } from "./problem.ts";

export const LIMITS = { pageSize: 500, requestBytes: 1 << 20, timeoutSeconds: 3600 };
export const SLUG_LENGTH = 64;

const coded = (code: string, message: string) => ({ message, params: { code } });

function isWebAddress(text: string): boolean {
  return /^https?:$/.test(URL.parse(text)?.protocol ?? "");
}

function canBeSent(headers: Record<string, string>): boolean {
  try {
    return Boolean(new Headers(headers));
  } catch {
    return false;
  }
}

// `stdio` and `scripts` are features, which this backend does not declare.
const transport = z.strictObject({
  type: z.literal("streamable_http"),
  url: z.string().trim().refine(isWebAddress, coded("invalid_url", "Enter an http or https URL.")),
  headers: z
    .record(z.string(), z.string())
    .refine(canBeSent, coded("invalid_header_value", "HTTP cannot carry one of these headers."))
    .default({}),
  oauth: z.unknown().optional(),
});

const timeoutSeconds = z.int().min(1).max(LIMITS.timeoutSeconds).default(60);
const ignored = z.unknown().optional();

export const serverInput = z
  .strictObject({
    name: z.string().trim().min(1).max(100),
    slug: z
      .string()
      .max(SLUG_LENGTH)
      .refine(
        (slug) => /^[a-z0-9]+(-[a-z0-9]+)*$/.test(slug),
        coded("invalid_slug", "Use a-z, 0-9 and hyphens."),
      )
      .nullish(),
    description: z.string().default(""),
    tags: z.array(z.string()).default([]),
    enabled: z.boolean().default(true),
    version: z.string().default("1.0.0"),
    timeoutSeconds,
    transport,
    revision: z.int().nullish(),
    // These two mean something only with the `endpoints` feature.
    perCaller: ignored,
    access: ignored,
    id: ignored,
    status: ignored,
    createdAt: ignored,
    updatedAt: ignored,
  })
  .transform(({ perCaller, access, id, status, createdAt, updatedAt, ...kept }) => kept);

export const testTools = z.strictObject({ transport, timeoutSeconds, serverId: ignored });

export const testCall = testTools.extend({
  tool: z.string().min(1),
  arguments: z.record(z.string(), z.unknown()).nullish(),
});

export const listQuery = z.object({
  q: z.string().default(""),
  limit: z.coerce.number().int().min(1).max(LIMITS.pageSize).default(50),
  cursor: z.string().default(""),
});

export type ServerInput = z.output<typeof serverInput>;
export type ListQuery = z.output<typeof listQuery>;
export type Target = Pick<ServerInput, "transport" | "timeoutSeconds">;

export function parse<T>(schema: z.ZodType<T>, value: unknown): T {
  const parsed = schema.safeParse(value, { reportInput: true });
  if (parsed.success) return parsed.data;
  throw Problem.inFields("invalid_input", parsed.error.issues.flatMap(fieldErrors));
}

function fieldErrors(issue: z.core.$ZodIssue): FieldError[] {
  const error = (code: string, path = issue.path, subject?: unknown): FieldError => ({
    field: path.join("."),
    code,
    message: issue.message,
    subject: subject?.toString(),
  });
  switch (issue.code) {
    case "unrecognized_keys":
      return issue.keys.map((key) => error("unknown_field", [...issue.path, key]));
    case "custom":
      return [error(issue.params?.code)];
    case "invalid_value":
      return [error("not_a_choice", issue.path, issue.values.join(", "))];
    case "too_big":
      return [
        error(issue.origin === "string" ? "too_long" : "out_of_range", issue.path, issue.maximum),
      ];
    case "too_small":
      return [error(issue.origin === "string" ? "required" : "out_of_range")];
    default:
      return [error(issue.input === undefined ? "required" : "wrong_type")];
  }
}
