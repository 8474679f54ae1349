// Markup in a fact, a reason, a turn, a file's name, a project's name and a query.

import assert from "node:assert/strict";
import { finish, given, open, row, saving, sees } from "./rig.js";

const { address, markup, id } = given;
const page = await open(address);
const isInert = async () => assert.equal(await page.locator("body script, main img, b, [onerror], [onload]").count(), 0);
const query = `q=${encodeURIComponent(markup)}`;

for (const path of ["/", `/?${query}`, `/ui/facts/${id}`, `/ui/facts/${id}/forget`, "/ui/briefing", "/ui/timeline", `/ui/ask?${query}`]) {
  await page.goto(path);
  await sees(page, "<script>alert('x')</script>");
  await isInert();
}
await page.locator("a[href*='/turns/']").first().click();
await sees(page, "Reopen it with");
await isInert();

await page.goto("/");
await row(page, "Also:").focus();
await page.keyboard.press("e");
assert.equal(await page.getByLabel("Why").inputValue(), markup);
await page.getByLabel("Fact", { exact: true }).fill(`Again: ${markup}`);
await saving(page, () => page.keyboard.press("Enter"));
await sees(page, `Again: ${markup}`);
await isInert();

await finish();
