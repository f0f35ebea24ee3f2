// Test Run: arguments as JSON and as a form, output, and a list that has gone stale.

import { echoDigits } from "./fixtures/echo.ts";
import * as ui from "./support/console.ts";
import { checkAccessibility, expect, test } from "./support/test.ts";

const json = (page) => ui.field(page, "Arguments");
const text = (page) => ui.group(ui.output(page), "Text");
const received = async (page) => JSON.parse(await text(page).innerText());

async function load(page, url) {
  await ui.field(page, "URL").fill(url);
  await ui.loadTools(page);
}

test.beforeEach(async ({ page, signIn }) => {
  await signIn("developer");
  await page.goto("servers/new");
});

test("arguments start as nulls, only an object runs, and the panel follows the form", {
  tag: "@core",
}, async ({ page, upstreams }) => {
  const panel = ui.testRun(page);
  await expect(panel).toContainText("calls are real");
  await ui.button(page, "Load tools").click();
  await ui.expectFieldError(ui.field(page, "URL"), /This is required/);
  await load(page, await upstreams.sdk());
  await expect(ui.select(page, "Tool").getByRole("option")).toHaveCount(6);
  expect(JSON.parse(await json(page).inputValue())).toEqual({ a: null, b: null });

  const requests = upstreams.requests;
  for (const [typed, refusal] of [
    ["[1, 2]", /^Arguments must be a JSON object\./],
    ['{"a": ', /^Invalid JSON: \w/],
  ]) {
    await json(page).fill(typed);
    await ui.button(page, "Run").click();
    await ui.expectFieldError(json(page), refusal);
    await expect(json(page)).toBeFocused();
  }
  await expect(ui.output(page)).toHaveCount(0);
  expect(upstreams.requests).toBe(requests);

  await ui.select(page, "Tool").selectOption("book_trip");
  await expect(json(page)).toHaveValue(/traveller/);
  const nulls = JSON.parse(await json(page).inputValue());
  expect(Object.values(nulls)).toEqual(Array(12).fill(null));
  await ui.run(page, { ...nulls, traveller: "Aki", cabin: "first" });
  expect(await received(page)).toEqual({
    traveller: "Aki",
    cabin: "first",
    note: null,
    coupon: null,
  });
  await expect(ui.output(page)).toContainText(
    "Left out, as null is not allowed there: seats, flexible, budget, tags, contact, origin, stops, extras",
  );

  await expect(await ui.runTool(page, "fail")).toContainText("Tool error");
  await expect(text(page)).toHaveText("The printer is on fire.");
  await ui.expectRed(text(page));

  const stale = panel.getByText("this list may be out of date");
  await expect(stale).toHaveCount(0);
  await ui.field(page, "Header 1 name").fill("X-Unsaved");
  await ui.field(page, "Header 1 value").fill("yes");
  await expect(stale).toBeVisible();
  await expect(await ui.runTool(page, "headers")).toContainText('"x-unsaved": "yes"');
  await checkAccessibility(page);
  await ui.loadTools(page);
  await expect(stale).toHaveCount(0);

  await ui.field(page, "URL").fill(await upstreams.hanging());
  await ui.button(page, "Load tools").click();
  await expect(panel.getByText("Connecting…")).toBeVisible();
  await ui.button(panel, "Cancel").click();
  await expect(panel.getByText("Connecting…")).toHaveCount(0);
  await expect(panel.getByRole("alert")).toHaveCount(0);
  await expect(stale, "the list is still that of the earlier URL").toBeVisible();

  let isAnswering = false;
  const unanswered = [];
  const stalling = await upstreams.serve((request, response) =>
    isAnswering || request.method !== "POST"
      ? echoDigits(request, response)
      : unanswered.push(response),
  );
  await ui.field(page, "URL").fill(stalling);
  await ui.button(page, "Load tools").click();
  await expect.poll(() => unanswered.length).toBe(1);
  await ui.button(panel, "Cancel").click();
  isAnswering = true;
  await ui.loadTools(page);
  const handshake = unanswered.pop();
  await expect.poll(() => handshake.closed, "a new try ends the one that hangs").toBe(true);

  isAnswering = false;
  await ui.button(page, "Run").click();
  await expect.poll(() => unanswered.length).toBe(1);
  isAnswering = true;
  await ui.button(panel, "Cancel").click();
  await expect.poll(() => unanswered[0].closed, "the call is given up upstream too").toBe(true);
  await expect(await ui.run(page, { note: "Next" })).toContainText("Next");
});

test("the generated form covers every shape, keeps step with the JSON and loses no digit", async ({
  page,
  upstreams,
}) => {
  const panel = ui.testRun(page);
  const part = (name) => ui.group(panel, `${name} optional`);
  await load(page, await upstreams.sdk());
  await ui.select(page, "Tool").selectOption("book_trip");
  await ui.radio(page, "Form").check();
  await expect(ui.field(panel, "traveller")).toHaveAccessibleDescription("Who travels.");
  await expect(ui.field(panel, "seats")).toHaveAttribute("placeholder", "Default: 1");
  await ui.field(panel, "traveller").fill("Aki");
  await ui.select(panel, "cabin").selectOption("business");
  await ui.run(page);
  const required = { traveller: "Aki", cabin: "business" };
  expect(await received(page)).toEqual(required);
  await expect(text(page), "the output below a long form").toBeInViewport({ ratio: 1 });

  await ui.field(panel, "seats").fill("1.5");
  await ui.button(page, "Run").click();
  await ui.expectFieldError(ui.field(panel, "seats"), /Enter a whole number/);
  await expect(ui.field(panel, "seats")).toBeFocused();
  await ui.field(panel, "seats").fill("2");
  await ui.select(panel, "flexible").selectOption("true");
  await ui.field(panel, "budget").fill("99.5");
  await ui.checkbox(panel, "null for note").check();
  await ui.field(panel, "coupon").fill("007");
  for (const [index, tag] of ["window", "wrong", "quiet"].entries()) {
    await ui.button(panel, "Add to tags").click();
    await ui.field(panel, `tags ${index + 1}`).fill(tag);
  }
  await ui.button(panel, "Remove tags 2").click();
  await ui.field(part("contact"), "email").fill("aki@example.com");
  await ui.field(part("origin"), "city").fill("Oslo");
  await ui.button(panel, "Add to stops").click();
  await ui.field(part("stops"), "city").fill("京都");
  await ui.field(part("stops"), "nights").fill("3");
  await ui.field(panel, "extras").fill("[1, 2]");
  await ui.run(page);
  const kept = {
    ...required,
    flexible: true,
    budget: 99.5,
    note: null,
    coupon: "007",
    tags: ["window", "quiet"],
    origin: { city: "Oslo" },
    stops: [{ city: "京都", nights: 3 }],
    extras: [1, 2],
  };
  expect(await received(page)).toEqual({
    ...kept,
    seats: 2,
    contact: { email: "aki@example.com" },
  });
  await checkAccessibility(page);

  await ui.field(panel, "seats").fill("");
  await ui.field(part("contact"), "email").fill("");
  await ui.radio(page, "JSON").check();
  expect(JSON.parse(await json(page).inputValue())).toEqual(kept);
  await json(page).fill(JSON.stringify({ cabin: "first", tags: ["aisle"], coupon: null }));
  await ui.radio(page, "Form").check();
  await expect(ui.select(panel, "cabin")).toHaveValue("first");
  await expect(ui.field(panel, "traveller")).toHaveValue("");
  await expect(ui.field(panel, "tags 1")).toHaveValue("aisle");
  await expect(ui.checkbox(panel, "null for coupon")).toBeChecked();

  const [id, amount] = ["123456789012345678901234567890", "0.12345678901234567890123"];
  await load(page, await upstreams.echo());
  await ui.field(panel, "id").fill(id);
  await ui.radio(page, "JSON").check();
  await expect(json(page)).toHaveValue(new RegExp(`"id": ${id}\\s`));
  await json(page).fill(`{"id": ${id}, "amount": ${amount}}`);
  await ui.radio(page, "Form").check();
  await expect(ui.field(panel, "amount")).toHaveValue(amount);
  await expect(ui.group(await ui.run(page), "Structured content")).toHaveText(
    `{ "id": ${id}, "amount": ${amount} }`,
  );
});
