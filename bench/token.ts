// An access token of the built-in authorization server, got as a client and its person would.

import { createHash, randomBytes } from "node:crypto";
import { PASSWORD, type Toolyard } from "../e2e/support/toolyard.ts";

/** The token is of a new developer, whose email is at example.com. */
export async function accessToken(toolyard: Toolyard, slug: string): Promise<string> {
  const post = async (path: string, body: string | URLSearchParams, cookie = "") => {
    const response = await fetch(toolyard.url + path, {
      method: "POST",
      body,
      headers: { cookie },
    });
    if (!response.ok) throw new Error(`${path} answered ${await response.text()}`);
    return { cookies: response.headers.getSetCookie(), json: JSON.parse(await response.text()) };
  };
  const credentials = { username: "ann", password: PASSWORD };
  await toolyard.api.post("users", { ...credentials, role: "developer", email: "ann@example.com" });
  const { cookies } = await post("api/v1/session", JSON.stringify(credentials));
  const cookie = cookies.map((line) => line.split(";")[0]).join("; ");

  // Nothing is ever sent there: the code is read from the answer.
  const redirect_uri = "bench://callback";
  const registration = JSON.stringify({ redirect_uris: [redirect_uri] });
  const { client_id } = (await post("oauth/register", registration)).json;
  const code_verifier = randomBytes(32).toString("base64url");
  const request = new URLSearchParams({
    response_type: "code",
    client_id,
    redirect_uri,
    code_challenge: createHash("sha256").update(code_verifier).digest("base64url"),
    code_challenge_method: "S256",
    resource: `${toolyard.url}mcp/${slug}`,
  });
  const consent = JSON.stringify({ request: request.toString(), allow: true });
  const { url } = (await post("api/v1/account/consent", consent, cookie)).json;
  const code = new URL(url).searchParams.get("code") ?? "";
  const grant = { grant_type: "authorization_code", client_id, code, code_verifier };
  return (await post("oauth/token", new URLSearchParams(grant))).json.access_token;
}
