// Watches a browser for everything that no test should cause without saying so.

import type { BrowserContext } from "@playwright/test";
import { accessibilityFindings } from "./accessibility.ts";

interface Expectation {
  description: string;
  matches: (finding: string) => boolean;
}

/** What a request gets, directly or from nginx, while the backend is down. */
const OUTAGE = /^(request failed|HTTP 502) /;

/** A page asks for status by itself, so it may do so just after a session or a server has ended. */
const LATE_POLL = /^HTTP 40[14] GET \S+\/(status|status-changes\?since=\d+)$/;

export class Guard {
  readonly #origin: string;
  readonly #contexts: BrowserContext[] = [];
  readonly #findings: string[] = [];
  readonly #expected: Expectation[] = [];
  readonly #otherOrigins = new Set<string>();
  #outageAllowed = false;

  constructor(consoleUrl: string) {
    this.#origin = new URL(consoleUrl).origin;
  }

  /** Declares that a request whose address holds `path` will be answered with `status`. */
  expectHttpFailure(status: number, path: string): void {
    this.#expected.push({
      description: `HTTP ${status} from ${path}`,
      matches: (finding) => finding.startsWith(`HTTP ${status} `) && finding.includes(path),
    });
  }

  /** Declares a page error or console error that the test causes on purpose. */
  expectError(pattern: RegExp): void {
    this.#expected.push({
      description: `an error like ${pattern}`,
      matches: (finding) => /^(page|console) error/.test(finding) && pattern.test(finding),
    });
  }

  /** Lets the browser go to another origin, such as that of a sign-in provider. */
  allowOrigin(url: string): void {
    this.#otherOrigins.add(new URL(url).origin);
  }

  /** Lets requests go unanswered, for a test that stops the backend or goes offline. */
  allowOutage(): void {
    this.#outageAllowed = true;
  }

  /** The test's own context is watched already. Call this for any other that it opens. */
  async watch(context: BrowserContext): Promise<void> {
    const note = (finding: string) => this.#findings.push(finding);
    this.#contexts.push(context);
    context.on("weberror", (event) => note(`page error: ${event.error().stack || event.error()}`));
    context.on("console", (message) => {
      // Failed requests are noted below, with their method and status.
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource")) {
        note(`console error: ${message.text()}`);
      }
    });
    context.on("request", (request) => {
      const { protocol, origin } = new URL(request.url());
      const isKnown = origin === this.#origin || this.#otherOrigins.has(origin);
      if (protocol !== "data:" && !isKnown) note(`other origin: ${request.url()}`);
    });
    context.on("response", (response) => {
      const status = response.status();
      if (status >= 400) note(`HTTP ${status} ${response.request().method()} ${response.url()}`);
    });
    context.on("requestfailed", (request) => {
      const reason = request.failure()?.errorText;
      // The console abandons a request when its view goes away.
      if (reason !== "net::ERR_ABORTED") note(`request failed (${reason}) ${request.url()}`);
    });
    await context.exposeFunction("noteCspViolation", note);
    await context.addInitScript(`addEventListener("securitypolicyviolation", (event) =>
      noteCspViolation("CSP violation: " + event.violatedDirective + " " + event.blockedURI))`);
  }

  /** Runs axe on the open pages, then lists what was not declared and what never came. */
  async verdict(): Promise<string[]> {
    for (const page of this.#contexts.flatMap((context) => context.pages())) {
      if (page.url() !== "about:blank") this.#findings.push(...(await accessibilityFindings(page)));
    }
    const isDeclared = (finding: string) =>
      LATE_POLL.test(finding) ||
      (this.#outageAllowed && OUTAGE.test(finding)) ||
      this.#expected.some(({ matches }) => matches(finding));
    const missing = this.#expected.filter(({ matches }) => !this.#findings.some(matches));
    return [
      ...this.#findings.filter((finding) => !isDeclared(finding)),
      ...missing.map(({ description }) => `expected ${description}, which never came`),
    ];
  }
}
