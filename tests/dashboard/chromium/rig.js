// A real Chromium in which any console error, dialog or outside request fails the script.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

export const given = JSON.parse(process.argv[2]);
export const WIDE = { width: 1280, height: 820 };
const NARROW = { width: 375, height: 740 };

const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
const faults = [];

export async function open(address) {
  const context = await browser.newContext({ viewport: WIDE, baseURL: new URL(address).origin });
  const page = await context.newPage();
  page.setDefaultTimeout(30_000);
  page.on("console", (line) => ["error", "warning"].includes(line.type()) && faults.push(line.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (it) => it.url().startsWith(new URL(address).origin) || faults.push(`request: ${it.url()}`));
  await page.goto(address);
  return page;
}

/** Chromium itself logs each answer with an error status. */
export async function refusedWith(status, steps) {
  assert.deepEqual(faults, []);
  await steps();
  assert.deepEqual(faults.splice(0).map((fault) => fault.match(/status of (\d+)/)?.[1] ?? fault), [String(status)]);
}

export function crosslore(...words) {
  return execFileSync("crosslore", words, { encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });
}

export function facts(status = "active") {
  return JSON.parse(crosslore("list", "--json", "--status", status));
}

export function fact(words, status) {
  return facts(status).find((it) => it.text.includes(words));
}

export function row(page, words) {
  return page.locator("[data-item]", { hasText: words });
}

export function sees(page, words) {
  return page.getByText(words).filter({ visible: true }).first().waitFor();
}

/** Does `step`, and waits until the page has taken in the change that it makes. */
export async function saving(page, step) {
  await page.locator("#main").evaluate((main) => (main.dataset.old = ""));
  await step();
  await page.locator("#main:not([data-old])").waitFor();
}

/** In both themes and at both widths, nothing may stick out sideways. */
export async function look(page, name) {
  for (const [view, size, colorScheme] of [["narrow", NARROW, "light"], ["dark", WIDE, "dark"], ["light", WIDE, "light"]]) {
    await page.setViewportSize(size);
    await page.emulateMedia({ colorScheme });
    const [width, paper] = await page.locator("body").evaluate((body) => [
      body.parentElement.scrollWidth,
      body.ownerDocument.defaultView.getComputedStyle(body).backgroundColor,
    ]);
    assert.ok(width <= size.width, `${name}, ${view}: ${width} wide`);
    assert.equal(Number(paper.match(/\d+/)) < 128, colorScheme === "dark");
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${view}.png` });
  }
}

export async function finish() {
  await browser.close();
  assert.deepEqual(faults, []);
  console.log("done");
}
