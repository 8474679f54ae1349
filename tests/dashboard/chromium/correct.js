// A person goes through their own memory, mostly by keyboard.

import assert from "node:assert/strict";
import { crosslore, fact, facts, finish, given, look, open, refusedWith, row, saving, sees } from "./rig.js";

const page = await open(given.address);
const { keyboard } = page;
const press = (key) => saving(page, () => keyboard.press(key));
const editor = page.getByLabel("Fact", { exact: true });
assert.ok(!page.url().includes("token"));

// Search, with half a word.
await keyboard.press("/");
await keyboard.type("webho");
await page.waitForURL(/q=webho(&|$)/);
await row(page, "never npm").waitFor({ state: "detached" });
assert.equal(await page.locator("[data-item]").count(), 1);

// Edit in place.
await keyboard.press("ArrowDown");
await keyboard.press("e");
await editor.fill("Stripe may send a webhook twice");
await look(page, "editor");
await keyboard.press("Escape");
assert.equal(await editor.inputValue(), "Stripe may send a webhook twice");
await editor.focus();
await press("Enter");
await sees(page, "Saved.");
const { id } = fact("may send a webhook twice");
assert.match(page.url(), /q=webho&status=active$/);

// An edit that meets a newer version loses neither.
await keyboard.press("e");
await editor.fill("A webhook can come three times");
crosslore("update", id, "Each webhook has an idempotency id");
await refusedWith(409, async () => {
  await keyboard.press("Enter");
  await sees(page, "changed while you were editing");
});
await sees(page, "Each webhook has an idempotency id");
assert.equal(await editor.inputValue(), "A webhook can come three times");
assert.ok(fact("idempotency id"));
await look(page, "overtaken");
await press("Enter");
const versions = JSON.parse(crosslore("show", id, "--json")).versions.map((it) => it.text);
assert.deepEqual(versions.slice(-2), ["Each webhook has an idempotency id", "A webhook can come three times"]);

// Pin, retire and undo.
await press("p");
assert.ok(fact("three times").pinned);
await press("r");
assert.ok(fact("three times", "retired"));
await press("u");
assert.ok(fact("three times"));

// Filters, and a change of scope.
await page.goto("/");
await row(page, "never npm").getByRole("link", { name: "Edit" }).click();
await page.locator(".editor").getByLabel("Scope").selectOption("global");
await saving(page, () => page.getByRole("button", { name: "Save" }).click());
assert.equal(fact("never npm").scope, "global");
await page.getByLabel("Scope").selectOption("global");
await row(page, "three times").waitFor({ state: "detached" });
assert.equal(await page.locator("[data-item]").count(), 1);

// Add.
await page.goto("/");
await keyboard.press("c");
await editor.fill("Invoices are numbered without gaps");
await press("Enter");
await row(page, "without gaps").waitFor();

// Forget asks first.
await row(page, "sessions in Postgres").focus();
await keyboard.press("f");
await sees(page, "Forget this fact?");
await look(page, "forget");
await keyboard.press("Enter");
await page.locator(".confirmation").waitFor({ state: "detached" });
assert.ok(fact("sessions in Postgres"));
await keyboard.press("f");
await saving(page, () => page.getByRole("button", { name: "Forget for good" }).click());
assert.equal(await row(page, "sessions in Postgres").count(), 0);

// Review: one key for each answer.
await Promise.all([page.waitForURL("/ui/review"), keyboard.press("2")]);
assert.equal(await row(page, "port 5173").locator(".side").count(), 2);
await press("n");
assert.ok(fact("port 3000", "retired") && fact("port 5173"));
await press("d");
assert.ok(fact("wipe the cache", "retired"));
await press("u");
assert.ok(fact("wipe the cache", "quarantined"));
await row(page, "wipe the cache").focus();
await press("d");
await keyboard.press("e");
await editor.fill("Ask finance before touching the tax code");
await press("Enter");
assert.equal(fact("Ask finance").stale, false);
while (facts("candidate").length > 0) await press("a");
assert.ok(fact("pnpm lint"));
await sees(page, "Nothing to review");

// Ask leads to the source.
await Promise.all([page.waitForURL("/ui/ask"), keyboard.press("5")]);
await page.getByRole("searchbox").fill("discount codes");
await sees(page, "Degraded.");
await row(page, "discount codes").getByRole("link").click();
await sees(page, "I changed src/basket.ts");

// Another project, and the theme, which outlasts a reload.
await page.goto("/");
await page.locator(".switcher summary").click();
await page.getByRole("link", { name: "handbook" }).click();
await sees(page, "British English");
await page.getByRole("button", { name: "Light or dark" }).click();
await page.reload();
assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");

await finish();
