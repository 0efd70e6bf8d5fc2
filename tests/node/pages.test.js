// The web pages in Debian's Chromium, on a phone's screen, against a real server.
import assert from "node:assert/strict";
import { after, afterEach, before, describe, it } from "node:test";
import { chromium } from "playwright-core";
import { hoursAgo, longName, nightEvents, passFor, Site, tokenOf } from "./night.js";

let browser;
before(async () => {
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
});
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
after(() => browser.close());

/** Opens `path`, and signs in through the form if `as` names a token. Scripts are off unless asked for. */
async function open(site, path, { as, script = false } = {}) {
  const context = await browser.newContext({ viewport: { width: 320, height: 640 }, javaScriptEnabled: script });
  const page = await context.newPage();
  if (script) await page.clock.install();
  await page.goto(site.url + path);
  if (as) {
    await page.getByLabel("Token").fill(tokenOf(as));
    await press(page, "Sign in");
  }
  return page;
}

const going = async (page, locator) => Promise.all([page.waitForEvent("load"), locator.click()]);
const press = (page, name, within = page) => going(page, within.getByRole("button", { name, exact: true }).first());
const follow = (page, name) => going(page, page.getByRole("link", { name, exact: true }).first());
const text = (page) => page.locator("main").innerText();
const section = (page, name) => page.locator("section", { has: page.getByRole("heading", { name, exact: true }) });
const incidentOf = (site, lane) => JSON.parse(site.command("incidents", "--lane", lane, "--json")).incidents.at(-1);

async function search(page, words) {
  await page.getByRole("searchbox").fill(words);
  await press(page, "Search");
}

/** Gives the tests of a `describe` a server of their own. */
function serving(events) {
  const site = new Site(events);
  before(() => site.start());
  after(() => site.remove());
  return site;
}

describe("the morning after, with no script", () => {
  const site = serving(nightEvents());

  it("leads with the governed answer and the cause, and lists each lane once", async () => {
    const page = await open(site, "/", { as: "ana" });
    assert.match(await page.locator("#answer").innerText(), /^attention[^]*12 of 18 problems have one cause: Database dump failed[^]*naive/);
    assert.match(await section(page, "Needs somebody").locator("li").first().innerText(), /Database dump[^]*No space left[^]*11 lanes downstream/);
    assert.deepEqual((await page.locator("h2").allInnerTexts()).slice(0, 7), [
      "Needs somebody", "In trouble, with no alert yet", "Acknowledged", "Paused while failing", "Recovering", "Recovered or closed", "Cautions",
    ]);
    for (const name of ["flaky", "mending", "taken"]) assert.equal(await page.getByRole("link", { name, exact: true }).count(), 1);
    assert.match(await text(page), /3 lanes failed with the same error[^]*blip\s+failed at .*, recovered at[^]*unscheduled has no schedule/);
  });

  it("marks what is new until it is marked as seen", async () => {
    const page = await open(site, "/", { as: "vi" });
    assert.ok((await page.locator(".new").count()) > 0);
    await press(page, "Mark as seen");
    assert.equal(await page.locator(".new").count(), 0);
    assert.match(await text(page), /Nothing is new since/);
  });

  it("opens a lane on its failing run, with the error in view", async () => {
    const page = await open(site, "/lanes/db-dump", { as: "ana" });
    const error = await page.locator("#answer").getByText("No space left").boundingBox();
    assert.ok(error.y + error.height < 640);
    assert.ok(await page.locator("#error").isVisible());
    assert.equal(await page.locator("#error span").first().getAttribute("style"), "color:#ff8a80;font-weight:700;");
    const run = await page.locator("#run").innerText();
    assert.match(run, /on db-2[^]*THE END[^]*97% written\s+pg_dump: error: could not write/);
    assert.doesNotMatch(run, /55%|\[0m|table_7\b/);
    assert.equal(await page.getByRole("link", { name: "Its log" }).getAttribute("href"), "https://ci.example/logs/7");
  });

  it("names a missed lane's broken upstream", async () => {
    const page = await open(site, `/lanes/${longName}`, { as: "vi" });
    assert.equal(await page.locator(".strip > :last-child").getAttribute("title"), "missed");
    await follow(page, "Open Database dump");
    assert.match(await page.title(), /^failed: Database dump/);
  });

  it("reaches every run, and tells apart two that ended together", async () => {
    const page = await open(site, "/lanes/db-dump?run=r24", { as: "vi" });
    assert.match(await page.locator("#run").innerText(), /day 24 is done/);
    await follow(page, "Older runs");
    await going(page, page.locator("#runs li a").last());
    assert.match(await page.locator("#run").innerText(), /day 24 is done/);

    for (const [host, output] of [["web-1", /the failed twin/], ["web-2", /the good twin/]]) {
      await page.goto(site.url + "/lanes/twins");
      await going(page, page.locator("#runs li", { hasText: host }).getByRole("link"));
      assert.match(await page.locator("#run").innerText(), output);
    }
  });

  it("finds lanes by name, tag, error and note, and reaches all of them", async () => {
    const page = await open(site, "/", { as: "vi" });
    for (const [words, count] of [["tag:mail", 3], ["relay.internal", 3], ["vendor", 1], ["job-12", 7], ["is:problem tag:etl", 12], ["zzz", 0]]) {
      await search(page, words);
      assert.equal(await section(page, "Matches").locator("li").count(), count, words);
    }
    await follow(page, "Show all");
    const seen = new Set();
    for (;;) {
      for (const name of await page.locator("li.lane a").allInnerTexts()) seen.add(name);
      if ((await page.getByRole("link", { name: "Next", exact: true }).count()) === 0) break;
      await follow(page, "Next");
    }
    assert.equal([...seen].filter((name) => name.startsWith("job-")).length, 125);
    assert.equal(await page.locator("li.lane").first().locator(".strip > *").count(), 12);
  });

  it("links to the ids . and ..", async () => {
    const page = await open(site, "/", { as: "ana" });
    for (const name of ["Dots .", "Dots .."]) {
      await page.goto(site.url);
      await follow(page, "..");
      await follow(page, name);
      assert.equal(await page.locator("h1").innerText(), name);
    }
  });

  it("hands over", async () => {
    const page = await open(site, "/handover", { as: "vi" });
    assert.match(await text(page), /The vendor has a ticket[^]*resting, until/);
    assert.match(await page.getByRole("textbox").inputValue(), /^## Handover[^]*### Due next/);
  });

  it("shows a stranger only the states of a public tag", async () => {
    const page = await open(site, "/tags/shown");
    assert.match(await text(page), /healthy[^]*job-5/);
    assert.doesNotMatch(await page.content(), /dashboard|naive|Payroll|db-dump|<form/i);
    // Without a script nothing could take a green title back.
    assert.equal(await page.title(), "shown");
  });

  it("answers every error with a page that leads back", async () => {
    const page = await open(site, "/", { as: "ana" });
    for (const path of ["/nowhere", "/lanes/", "/a/b/c/", "/lanes/typo", "/tags/typo", "/lanes/blip/ack", "/lanes/blip?run=typo", "/lanes/blip?older=x", "/seen"]) {
      const reply = await page.goto(site.url + path);
      assert.ok(reply.status() >= 400, path);
      assert.match(reply.headers()["content-type"], /^text\/html/, path);
      await follow(page, "Go back");
      assert.equal(await page.locator("#answer").count(), 1, path);
    }
  });

  it("breaks no word and overflows nothing at 320 px", async () => {
    const page = await open(site, "/", { as: "ana", script: true });
    for (const path of ["/", "/?q=is:problem", "/tags/etl", "/lanes/db-dump", `/lanes/${longName}`, "/lanes/taken", "/incidents", "/handover", "/nowhere"]) {
      await page.goto(site.url + path);
      const faults = await page.evaluate(() => {
        document.querySelectorAll("details").forEach((each) => (each.open = true));
        const found = document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : [];
        const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
        while (walker.nextNode()) {
          for (const word of walker.currentNode.data.matchAll(/\w+/g)) {
            const range = new Range();
            range.setStart(walker.currentNode, word.index);
            range.setEnd(walker.currentNode, word.index + word[0].length);
            if (new Set([...range.getClientRects()].map((each) => each.top)).size > 1) found.push(word[0]);
          }
        }
        return found;
      });
      assert.deepEqual(faults, [], path);
    }
  });

  it("fits each badge to its text", async () => {
    const labels = ["WWWWWWWWWWWWWWWWWWWW", "illicit little lit", "夜間バックアップ"];
    site.add(labels.map((label, index) => ({ type: "lane", id: `badge-${index}`, label, tags: ["shown"] })));
    const page = await open(site, "/tags/shown", { script: true });
    for (const index of labels.keys()) {
      await page.goto(`${site.url}/badges/lanes/badge-${index}.svg`);
      const [name, word, left, whole] = await page.evaluate(() =>
        [...document.querySelectorAll("text"), document.querySelector("path"), document.querySelector("rect")].map((each) => {
          const { x, width } = each.getBBox();
          return { from: x, to: x + width };
        }),
      );
      for (const gap of [name.from, left.to - name.to, word.from - left.to, whole.to - word.to]) assert.ok(gap > 3 && gap < 9, labels[index]);
    }
  });
});

describe("acting, with no script", () => {
  const site = serving(nightEvents());

  it("acknowledges from the overview, a whole cause at once", async () => {
    const page = await open(site, "/", { as: "ana" });
    await press(page, "Acknowledge all 3");
    assert.match(await section(page, "Acknowledged").innerText(), /3 lanes failed with the same error/);
    assert.equal(incidentOf(site, "reminders").acknowledgedBy, "ana");
  });

  it("says who was first, keeps the note, and can take over and take back", async () => {
    const page = await open(site, "/lanes/db-dump", { as: "ana" });
    site.command("ack", "db-dump", "--by", "ben");
    await page.getByLabel("Note", { exact: true }).fill("Looking.");
    await press(page, "Acknowledge");
    assert.match(await text(page), /ben acknowledged it first.*Your note is saved/);
    await follow(page, "Go back");
    assert.match(await section(page, "Incident").innerText(), /ben acknowledged[^]*Looking\./);
    await page.getByText("Take it over").click();
    await press(page, "Take over");
    assert.equal(incidentOf(site, "db-dump").acknowledgedBy, "ana");
    await page.getByText("Take the acknowledgement back").click();
    await press(page, "Take back");
    assert.equal(incidentOf(site, "db-dump").acknowledgedBy, null);
  });

  it("says that the lane has recovered", async () => {
    const page = await open(site, "/lanes/twins", { as: "ana" });
    site.command("report", "twins", "success", "--host", "web-1");
    await press(page, "Acknowledge");
    assert.match(await text(page), /nothing to acknowledge.*recovered at/);
  });

  it("keeps a message's link good for acknowledging after a run is opened", async () => {
    for (const [lane, as] of [["load-2", undefined], ["load-3", "vi"]]) {
      const page = await open(site, "/", { as });
      await page.goto(`${site.url}/lanes/${lane}?pass=${passFor(lane)}`);
      await going(page, page.locator("#runs li a").first());
      if (!as) await page.getByLabel("Your name").fill("vi");
      await press(page, "Acknowledge");
      assert.match(await text(page), /Acknowledged\.[^]*acknowledged by vi/);
    }
  });

  it("adds a note to a closed incident, and finds it in the history", async () => {
    const page = await open(site, "/incidents?q=blip", { as: "ana" });
    await page.getByText("Add a note").click();
    await page.getByLabel("New note").fill("It was <b>DNS</b>.");
    await press(page, "Save the note");
    await search(page, "dns");
    assert.match(await page.locator("#incidents").innerText(), /^blip failed\s+recovered[^]*It was <b>DNS<\/b>\.\s+ana/);
  });

  it("pauses and resumes, but not for a viewer", async () => {
    const page = await open(site, "/lanes/-?id=..", { as: "ana" });
    await page.getByText("Pause this lane").click();
    await press(page, "Pause");
    assert.equal(await page.title(), "paused: Dots ..");
    await press(page, "Resume");
    assert.equal(await page.locator(".word").innerText(), "succeeded");

    const viewer = await open(site, "/lanes/load-4", { as: "vi" });
    assert.deepEqual(await viewer.locator("button").allTextContents(), ["Sign out"]);
  });

  it("still shows a retired lane's runs", async () => {
    site.command("lane", "retire", "blip");
    assert.match(await text(await open(site, "/lanes/blip?run=r0", { as: "vi" })), /retired[^]*day 0 is done/);
  });
});

describe("a page that is left open", () => {
  const site = serving([]);
  const titleBecomes = (page, start) => page.waitForFunction((wanted) => document.title.startsWith(wanted), start);

  it("says what to do on an empty ledger, and then shows the first lane by itself", async () => {
    const page = await open(site, "/", { as: "ana", script: true });
    assert.match(await text(page), /What to do next[^]*stillgreen lane add/);
    site.add([
      { type: "lane", id: "job", at: hoursAgo(2), every: "1d" },
      { type: "run", lane: "job", endedAt: hoursAgo(1), outcome: "success" },
    ]);
    await page.clock.fastForward(31_000);
    await titleBecomes(page, "healthy");
  });

  it("is green neither in its title nor on the page once the server is gone, and comes back", async () => {
    const page = await open(site, "/", { as: "ana", script: true });
    await titleBecomes(page, "healthy");
    await site.stop();
    await page.clock.fastForward(31_000);
    await titleBecomes(page, "not updating");
    assert.ok(await page.getByRole("alert").isVisible());
    await site.start();
    await page.clock.fastForward(6000);
    await titleBecomes(page, "healthy");
    assert.ok(await page.locator("#old").isHidden());
  });

  it("is not green while a refresh hangs", async () => {
    const page = await open(site, "/", { as: "ana", script: true });
    await page.route("**/*", () => {});
    await page.clock.runFor(42_000);
    assert.match(await page.title(), /^not updating/);
  });

  it("keeps what is being typed", async () => {
    const page = await open(site, "/lanes/job", { as: "ana", script: true });
    await page.getByText("Pause this lane").click();
    await page.getByLabel("Why").fill("Half a thought");
    site.command("report", "job", "failed");
    await page.clock.fastForward(31_000);
    await titleBecomes(page, "failed");
    await page.keyboard.type(", finished");
    assert.equal(await page.getByLabel("Why").inputValue(), "Half a thought, finished");
  });

  it("reloads itself with no script, as its answer lapses", async () => {
    const page = await open(site, "/", { as: "ana" });
    site.add([{ type: "run", lane: "brief", endedAt: hoursAgo(0), outcome: "success", validUntil: hoursAgo(-3 / 3600) }]);
    await page.goto(site.url + "/lanes/brief#runs");
    await page.locator(".word", { hasText: "expired" }).waitFor();
  });
});
