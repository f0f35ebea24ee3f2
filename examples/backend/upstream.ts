// Reaches an MCP server with the official client, and says why when that fails.

import {
  Client,
  ProtocolError,
  type RequestOptions,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import type { Target } from "./input.ts";
import { type Failure, Problem } from "./problem.ts";

const HTTP_CODES: Record<number, string> = { 401: "unauthorized", 403: "forbidden" };
const NETWORK_CODES: Record<string, string> = {
  ECONNREFUSED: "connection_refused",
  ENOTFOUND: "dns",
};

/** Connects, does one thing and disconnects. `signal` says that the caller has gone away. */
export async function withUpstream<T>(
  target: Target,
  signal: AbortSignal,
  use: (client: Client, options: RequestOptions) => Promise<T>,
): Promise<T> {
  const { url, headers } = target.transport;
  const options = { signal, timeout: target.timeoutSeconds * 1000 };
  const client = new Client({ name: "example-backend", version: "1.0.0" });
  let stage: Failure["stage"] = "handshake";
  try {
    const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
    await client.connect(transport, options);
    stage = "call";
    return await use(client, options);
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    const failure = { stage, code: "protocol", message, ...diagnose(error, target) };
    throw new Problem("upstream_failed", message, { failure });
  } finally {
    await client.close();
  }
}

function diagnose(error: unknown, { transport, timeoutSeconds }: Target): Partial<Failure> {
  if (error instanceof ProtocolError) return { code: "rpc", rpcCode: error.code };
  if (error instanceof SdkHttpError) {
    return { code: HTTP_CODES[error.status] ?? "http_status", httpStatus: error.status };
  }
  if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) {
    return { code: "timeout", subject: String(timeoutSeconds) };
  }
  if (error instanceof TypeError && error.cause instanceof Error) {
    const code = NETWORK_CODES[(error.cause as NodeJS.ErrnoException).code ?? ""] ?? "network";
    return { stage: "connect", code, subject: new URL(transport.url).host };
  }
  return {};
}
