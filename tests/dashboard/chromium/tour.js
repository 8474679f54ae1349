// Every page, with a week of work in it and with none.

import { fact, finish, given, look, open, sees } from "./rig.js";

const page = await open(given.address);
const pages = {
  memory: ["/", "never npm"],
  fact: [`/ui/facts/${fact("Stripe Checkout").id}`, "In the briefing"],
  symbols: [`/ui/facts/${fact("whole cents").id}`, "src/money.ts:1"],
  review: ["/ui/review", "no longer has docs/legacy-tax.md"],
  briefing: ["/ui/briefing", "of 800 tokens"],
  timeline: ["/ui/timeline", "Same-file collisions"],
  ask: ["/ui/ask?q=why+do+we+keep+sessions+in+Postgres", "hosting plan"],
  health: ["/ui/health", "degraded"],
};
for (const [name, [path, words]] of Object.entries(pages)) {
  await page.goto(path);
  await sees(page, words);
  await look(page, name);
}
await page.goto("/ui/timeline");
await page.getByRole("link", { name: "Add the discount codes" }).click();
await sees(page, "Reopen it with");
await look(page, "exchange");
await page.keyboard.press("?");
await sees(page, "Next and previous item");
await look(page, "keys");

const empty = await open(given.empty);
const advice = { "": "crosslore import", review: "Nothing to review", briefing: "Nothing to brief", timeline: "Nothing has happened yet", ask: "in your own words" };
for (const [name, words] of Object.entries(advice)) {
  await empty.goto(name ? `/ui/${name}` : "/");
  await sees(empty, words);
  await look(empty, `empty-${name || "memory"}`);
}

await finish();
