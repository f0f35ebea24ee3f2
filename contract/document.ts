// The operations of openapi.json, and whether a value fits one of its schemas.

import { Ajv2020 } from "ajv/dist/2020.js";
import openapi from "../openapi.json" with { type: "json" };

interface Answer {
  $ref?: string;
  description?: string;
  content?: Record<string, unknown>;
}

interface Described {
  operationId: string;
  tags: string[];
  parameters?: { in: string; required?: boolean }[];
  responses: Record<string, Answer>;
  "x-least-role"?: string;
}

export interface Operation extends Described {
  method: string;
  path: string;
}

const paths: Record<string, Record<string, Described>> = openapi.paths;
const sharedAnswers: Record<string, Answer> = openapi.components.responses;

export const operations: Operation[] = Object.entries(paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, described]) => ({ ...described, method, path })),
);

// Not strict, because the document holds OpenAPI's own keywords around the schemas.
const ajv = new Ajv2020({ strict: false, logger: false, inlineRefs: false });
ajv.addFormat("date-time", /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/i);
ajv.addSchema(openapi, "openapi.json");

export function operation(id: string): Operation {
  const found = operations.find(({ operationId }) => operationId === id);
  if (!found) throw new Error(`openapi.json has no operation ${id}.`);
  return found;
}

/** The media types in which an operation may answer with this status, and their schemas' places. */
export function answerSchemas(called: Operation, status: number): Map<string, string> {
  const key = status in called.responses ? status : "default";
  const { $ref, content } = called.responses[key] ?? {};
  const place = $ref ?? `#/paths/${step(called.path)}/${called.method}/responses/${key}`;
  const types = Object.keys(sharedAnswers[$ref?.split("/").at(-1) ?? ""]?.content ?? content ?? {});
  return new Map(types.map((type) => [type, `${place}/content/${step(type)}/schema`]));
}

/** What is wrong with a value, if anything. `place` comes from `answerSchemas`. */
export function misfit(place: string, value: unknown): string | undefined {
  const validate = ajv.getSchema(`openapi.json${place}`);
  if (!validate) throw new Error(`openapi.json has no schema at ${place}.`);
  if (validate(value)) return undefined;
  // Each branch of a union complains. The one that got furthest is the one that was meant.
  const depth = ({ instancePath }: { instancePath: string }) => instancePath.split("/").length;
  const [error] = (validate.errors ?? []).toSorted((a, b) => depth(b) - depth(a));
  const field = error?.instancePath.slice(1).replaceAll("/", ".");
  const { allowedValue, allowedValues, additionalProperty } = error?.params ?? {};
  const subject = allowedValue ?? allowedValues ?? additionalProperty;
  return `${field || "the body"} ${error?.message}${subject ? ` (${subject})` : ""}`;
}

function step(name: string): string {
  return encodeURIComponent(name.replaceAll("/", "~1"));
}
