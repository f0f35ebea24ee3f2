// Makes the console's first calls while its wasm downloads. src/client/early.rs takes the replies.

/** A call that fails gives nothing, so the console makes it again and shows what is wrong. */
type Reply = Promise<string | undefined>;

export function callEarly(): void {
  const setting = document.querySelector<HTMLMetaElement>("meta[name=toolyard-api]")?.content;
  // As in the console, only the path is taken, so that the address cannot name another origin.
  const api = new URL(setting ?? "", document.baseURI).pathname.replace(/^\/+|\/+$/g, "");
  const replies = new Map<string, Reply>();

  function ask(path: string, isWanted: Promise<unknown>) {
    const address = `/${api}/${path}`;
    const reply = isWanted.then(async (isWanted) => {
      if (!isWanted) return undefined;
      const response = await fetch(address, { headers: { accept: "application/json" } });
      return response.ok ? response.text() : undefined;
    });
    replies.set(address, reply);
    return reply.then((text) => JSON.parse(text ?? "null")).catch(() => null);
  }

  const capabilities = ask("capabilities", Promise.resolve(true));
  const hasSignIn = capabilities.then((found) => found?.features?.includes("sign_in"));
  const session = ask("session", hasSignIn);
  const mayList = Promise.all([capabilities, hasSignIn, session]).then(([found, signs, session]) =>
    signs ? session?.user && session.user.role !== "guest" : found,
  );
  // On any other page, the list would be out of date by the time that it is shown.
  const lists = [document.baseURI, `${document.baseURI}servers`];
  if (lists.includes(location.href)) ask("mcp-servers", mayList);

  function takeEarlyReply(address: string): Reply | undefined {
    const reply = replies.get(address);
    replies.delete(address);
    return reply;
  }
  Object.assign(globalThis, { takeEarlyReply });
}
