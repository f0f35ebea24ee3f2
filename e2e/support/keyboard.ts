// Works the console with keys alone: nothing here clicks, or moves the focus by script.

import { expect, type Locator } from "@playwright/test";

/** More stops than any page has between two of its controls. */
const STOPS = 80;

/** Presses Tab or Shift+Tab until the focus is on `target`, and checks that it is in view. */
export async function reach(target: Locator): Promise<void> {
  await expect(target).toBeVisible();
  for (let stop = 0; stop < STOPS; stop++) {
    const key = await target.evaluate((element) => {
      if (element.matches(":focus")) return undefined;
      // The editor is in a shadow root.
      const root = element.getRootNode();
      const place = root instanceof ShadowRoot ? root.host : element;
      const position = (document.activeElement ?? document.body).compareDocumentPosition(place);
      return position & Node.DOCUMENT_POSITION_FOLLOWING ? "Tab" : "Shift+Tab";
    });
    if (key === undefined) return expect(target).toBeInViewport();
    await target.page().keyboard.press(key);
  }
  throw new Error(`Tab does not lead to ${target}.`);
}

export async function press(target: Locator, key = "Enter"): Promise<void> {
  await reach(target);
  await target.page().keyboard.press(key);
}

/** Replaces what a field holds. */
export async function enter(target: Locator, text: string): Promise<void> {
  await press(target, "ControlOrMeta+a");
  await target.page().keyboard.press("Backspace");
  await target.page().keyboard.insertText(text);
}

/** Goes to the tab that is picked, and from there to `tab` by arrow keys. */
export async function openTab(tab: Locator): Promise<void> {
  const page = tab.page();
  await expect(tab).toBeVisible();
  const picked = page.getByRole("tab", { selected: true });
  await reach(picked);
  const names = await page.getByRole("tab").allTextContents();
  const from = names.indexOf(await picked.innerText());
  const to = names.indexOf(await tab.innerText());
  for (let at = from; at !== to; at += Math.sign(to - from)) {
    await page.keyboard.press(to > from ? "ArrowRight" : "ArrowLeft");
    await expect(page.getByRole("tab").nth(at + Math.sign(to - from))).toBeFocused();
  }
}
