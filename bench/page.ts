// Times what a person sees, by the page's own clock.

import type { Browser, BrowserContextOptions, Locator, Page } from "@playwright/test";
import type { Role, Toolyard } from "../e2e/support/toolyard.ts";
import config from "../playwright.config.ts";
import type { Report } from "./report.ts";
import { median } from "./sample.ts";

const DEADLINE_MS = 120_000;

/** The cookies of someone who is signed in. */
export type Session = BrowserContextOptions["storageState"];

/** Something to wait for on a page. */
export interface Sight {
  selector: string;
  /** Part of the element's text. */
  text?: string;
  /** Selects the element in whose shadow root it is. */
  host?: string;
}

/** The first row of Toolyard's list, when it is this server's. */
export const firstRow = (name: string): Sight => ({
  selector: "tbody tr:first-child a",
  text: name,
});

/** A page with an empty cache. Closing it closes its context. */
export async function newPage(browser: Browser, storageState?: Session): Promise<Page> {
  const { viewport, locale } = config.use ?? {};
  const page = await browser.newPage({ viewport, locale, storageState });
  page.setDefaultTimeout(DEADLINE_MS);
  return page;
}

export async function signIn(
  browser: Browser,
  toolyard: Toolyard,
  role: Role = "developer",
): Promise<Session> {
  const context = await browser.newContext();
  await toolyard.signIn(context, role);
  const session = await context.storageState();
  await context.close();
  return session;
}

/** Milliseconds from asking for an address until `sight` is painted. */
export async function timeToOpen(page: Page, url: string, sight: Sight): Promise<number> {
  await page.goto(url, { waitUntil: "commit" });
  return page.evaluate(painted, { ...sight, deadline: DEADLINE_MS });
}

/** Follows a link to an address of the console, and waits until `sight` is painted. */
export async function follow(page: Page, href: string, sight: Sight): Promise<void> {
  await page.evaluate((href) => {
    const link = Object.assign(document.createElement("a"), { href });
    document.body.appendChild(link).click();
    link.remove();
  }, href);
  await page.evaluate(painted, { ...sight, deadline: DEADLINE_MS });
}

/** Milliseconds from a key's press until `sight` is painted, or without one the next frame. */
export function timeToReact(page: Page, key: string, sight?: Sight): Promise<number> {
  return timeFrom(page, "keydown", () => page.keyboard.press(key), sight);
}

/** The same for a click, from the button's release. */
export function timeToClick(target: Locator, sight?: Sight): Promise<number> {
  return timeFrom(target.page(), "pointerup", () => target.click(), sight);
}

async function timeFrom(
  page: Page,
  event: string,
  act: () => Promise<void>,
  sight: Sight = { selector: "body" },
): Promise<number> {
  const watch = await page.evaluateHandle<{ promise: Promise<number> }>(`(() => {
    const { promise, resolve, reject } = Promise.withResolvers();
    const wait = () => (${painted})(${JSON.stringify({ ...sight, deadline: DEADLINE_MS })});
    const measure = ({ timeStamp }) => wait().then((end) => resolve(end - timeStamp), reject);
    addEventListener("${event}", measure, { capture: true, once: true });
    return { promise };
  })()`);
  await act();
  return watch.evaluate(({ promise }) => promise);
}

/** How long something took to show, and the longest that the page could not react meanwhile. */
export interface Wait {
  time: number;
  longestTask: number;
}

export async function waited(page: Page, timeIt: () => Promise<number>): Promise<Wait> {
  const pulse = await page.evaluateHandle(() => {
    let [last, longest] = [performance.now(), 0];
    const beat = () => {
      longest = Math.max(longest, performance.now() - last);
      last = performance.now();
    };
    const clock = setInterval(beat);
    return async () => {
      // Some of the work, such as decoding an image, comes after the first paint.
      await Promise.all([...document.images].map((image) => image.decode()));
      await new Promise((resolve) => setTimeout(resolve, 100));
      clearInterval(clock);
      return longest;
    };
  });
  return { time: await timeIt(), longestTask: await pulse.evaluate((stop) => stop()) };
}

/** Reports the worst case's median, for the time and for the longest task. */
export function reportWaits(report: Report, what: string, cases: Record<string, Wait[]>): void {
  const figures = [
    ["to paint", "time", 500],
    ["longest task", "longestTask", 200],
  ] as const;
  for (const [name, figure, atMost] of figures) {
    const medians = Object.values(cases).map((waits) => median(waits.map((wait) => wait[figure])));
    report({
      measure: `${what}, ${name}`,
      value: Math.max(...medians),
      unit: "ms",
      target: { atMost },
    });
  }
}

/** Runs in the page, and gives the time at the end of the first frame that shows the element. */
async function painted({ selector, text, host, deadline }: Sight & { deadline: number }) {
  const giveUp = performance.now() + deadline;
  const isIt = (element: Element) =>
    (!text || element.textContent.includes(text)) &&
    element.checkVisibility() &&
    !(element instanceof HTMLImageElement && element.naturalWidth === 0);
  while (performance.now() < giveUp) {
    await new Promise(requestAnimationFrame);
    const root = host ? document.querySelector(host)?.shadowRoot : document;
    if ([...(root?.querySelectorAll(selector) ?? [])].some(isIt)) {
      // A frame is laid out and painted before any further task runs.
      await new Promise((resolve) => setTimeout(resolve));
      return performance.now();
    }
  }
  throw new Error(`The page never showed ${selector} ${text ?? ""}`);
}
