// A reader, a writer and an admin on a team's server.

import assert from "node:assert/strict";
import { crosslore, fact, finish, given, look, open, refusedWith, row, saving, sees } from "./rig.js";

const { address, keys } = given;
const { id } = fact("never npm");

async function signIn(page, key) {
  await page.getByLabel("Your key").fill(key);
  await page.getByRole("button", { name: "Sign in" }).click();
}

// A link to a fact leads there, after signing in.
const reader = await open(`${address}/ui/facts/${id}`);
await refusedWith(401, async () => {
  await signIn(reader, "clk_0");
  await sees(reader, "does not know the key");
});
await look(reader, "sign-in");
await signIn(reader, keys.reader);
await sees(reader, "never npm");
await look(reader, "team-fact");

// A reader is offered no change, and is refused one all the same.
await reader.goto("/");
await sees(reader, "Your key may only read");
assert.equal(await reader.locator("main form[method=post], [data-opens]").count(), 0);
await refusedWith(403, async () => {
  await reader.locator(".tools form").evaluate((form, action) => {
    form.action = action;
    form.submit();
  }, `/ui/facts/${id}/retire`);
  await sees(reader, "ask an admin for a writer's key");
});
await look(reader, "refused");

// A writer's edit reaches a member's machine. Another's fact is retired, not erased.
const writer = await open(address);
await signIn(writer, keys.writer);
await row(writer, "never npm").getByRole("link", { name: "Edit" }).click();
await writer.getByLabel("Fact", { exact: true }).fill("We use pnpm 10, never npm");
await saving(writer, () => writer.keyboard.press("Enter"));
await row(writer, "Stripe Checkout").getByRole("link", { name: "Forget" }).click();
await sees(writer, "only they or an admin can erase it");
await saving(writer, () => writer.getByRole("dialog").getByRole("button", { name: "Retire" }).click());
crosslore("sync");
assert.equal(fact("pnpm 10").author, "bob");
assert.ok(fact("Stripe Checkout", "retired"));

// An admin makes and revokes keys, sets the rules, and reads the log.
const admin = await open(`${address}/ui/health`);
await signIn(admin, keys.admin);
await sees(admin, "Intact");
await look(admin, "team-health");
await admin.getByRole("link", { name: "Members and keys" }).click();
await admin.getByLabel("Person").fill("dee");
await saving(admin, () => admin.getByRole("button", { name: "Make a key" }).click());
assert.match(await admin.locator("#new-key").textContent(), /^clk_[0-9a-f]{40}$/);
await look(admin, "team-keys");
await row(admin, "Reader in shop").getByRole("link", { name: "Revoke" }).click();
await saving(admin, () => admin.getByRole("dialog").getByRole("button", { name: "Revoke" }).click());
assert.equal(await admin.locator("#new-key").count(), 0);
await reader.goto("/");
await sees(reader, "Sign in to your team");

await admin.getByRole("link", { name: "Rules" }).click();
await admin.getByRole("textbox").fill("Ask before you add a dependency.");
await saving(admin, () => admin.getByRole("button", { name: "Save" }).click());
await look(admin, "team-rules");
await admin.getByRole("link", { name: "Audit log" }).click();
await sees(admin, "dashboard, retire: forbidden");
await look(admin, "team-audit");
for (const [name, words] of [["briefing", "Ask before you add"], ["timeline", "new facts"], ["ask?q=pnpm", "pnpm 10"]]) {
  await admin.goto(`/ui/${name}`);
  await sees(admin, words);
  await look(admin, `team-${name.split("?")[0]}`);
}

// A second key adds its project to the switcher.
await admin.locator(".switcher summary").click();
await admin.getByRole("link", { name: "another project" }).click();
await signIn(admin, keys.other);
await sees(admin, "Nothing is remembered yet");
await admin.locator(".switcher summary").click();
await look(admin, "switcher");
await admin.getByRole("link", { name: "shop" }).click();
await sees(admin, "pnpm 10");
await admin.getByRole("button", { name: "Sign out" }).click();
await sees(admin, "Sign in to your team");

await finish();
