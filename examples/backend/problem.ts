// Errors, as the `Problem` documents of openapi.json.

import { STATUS_CODES } from "node:http";

const STATUSES = {
  bad_request: 400,
  foreign_origin: 403,
  not_found: 404,
  already_exists: 409,
  stale_revision: 409,
  too_large: 413,
  invalid_input: 422,
  internal: 500,
  upstream_failed: 502,
};

export interface FieldError {
  field: string;
  code: string;
  message: string;
  subject?: string;
}

export interface Failure {
  stage: "connect" | "handshake" | "call";
  code: string;
  message: string;
  subject?: string;
  httpStatus?: number;
  rpcCode?: number;
}

interface More {
  errors?: FieldError[];
  failure?: Failure;
}

export class Problem extends Error {
  readonly code: keyof typeof STATUSES;
  readonly more: More;

  constructor(code: Problem["code"], detail: string, more: More = {}) {
    super(detail);
    this.code = code;
    this.more = more;
  }

  static inFields(code: "invalid_input" | "already_exists", errors: FieldError[]): Problem {
    const detail = errors.map(({ field, message }) => `${field}: ${message}`).join(" ");
    return new Problem(code, detail, { errors });
  }

  response(): Response {
    const { code, message: detail, more } = this;
    const status = STATUSES[code];
    const headers = { "content-type": "application/problem+json" };
    const body = { title: STATUS_CODES[status], status, code, detail, ...more };
    return Response.json(body, { status, headers });
  }
}
