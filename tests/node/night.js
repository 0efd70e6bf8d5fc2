// A real server with about 150 lanes, on the morning after a bad night.
import { spawn, spawnSync } from "node:child_process";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

export const hoursAgo = (hours, now = Date.now()) => new Date(now - hours * 3_600_000).toISOString();
export const tokenOf = (name) => `${name}-0123456789abcdef0123456789abcdef`;
export const longName = "warehouse_customer_lifetime_value_incremental_refresh_production";

const diskOutput =
  Array.from({ length: 200 }, (_, line) => `\x1b[32mok\x1b[0m copied table_${line}\n`).join("") +
  "10%\r55%\r97% written\n\x1b[1;31mpg_dump: error:\x1b[0m could not write: No space left on device\n" +
  Array.from({ length: 30 }, (_, line) => `cleaning up ${line}\n`).join("");

export function nightEvents() {
  const now = Date.now();
  const events = [];
  const run = (lane, hours, outcome, more = {}) =>
    events.push({ type: "run", lane, startedAt: hoursAgo(hours + 0.05, now), endedAt: hoursAgo(hours, now), outcome, ...more });
  /** A daily lane that has run well for 25 days, up to `last` hours ago. */
  const lane = (id, settings = {}, last = 30) => {
    events.push({ type: "lane", id, at: hoursAgo(last + 24 * 25, now), every: "1d", grace: "30m", ...settings });
    for (let day = 24; day >= 0; --day) run(id, last + 24 * day, "success", { run: `r${day}`, output: `day ${day} is done\n` });
  };

  lane("db-dump", { label: "Database dump", tags: ["etl"], owner: "Data", runbook: "https://wiki.example/db-dump" });
  run("db-dump", 6, "failed", {
    run: "tonight", host: "db-2", exitCode: 1, output: diskOutput, url: "https://ci.example/logs/7",
    summary: "The dump stopped part of the way through. " + "It had copied most of the tables by then. ".repeat(4) + "THE END",
  });
  for (let index = 1; index <= 10; ++index) lane(`load-${index}`, { tags: ["etl"], needs: ["db-dump"] }, 29);
  lane(longName, { tags: ["etl"], needs: ["load-1"] }, 28);
  for (const id of ["invoices", "newsletter", "reminders"]) {
    lane(id, { tags: ["mail"] });
    run(id, 5, "failed", { output: "smtp: connection refused by relay.internal\n" });
  }
  lane("twins", { hosts: "each", tags: ["site"] }, 3);
  run("twins", 2, "failed", { host: "web-1", output: "the failed twin\n" });
  run("twins", 2, "success", { host: "web-2", output: "the good twin\n" });
  for (const [id, settings] of Object.entries({ taken: {}, flaky: { alertAfter: 3 }, mending: { recoverAfter: 3 }, blip: {}, resting: {} })) {
    lane(id, settings);
    run(id, 7, "failed", { summary: `${id} broke` });
  }
  run("mending", 4, "success");
  run("blip", 4, "success");
  events.push({ type: "ack", lane: "taken", at: hoursAgo(6, now), by: "ben", note: "The vendor has a ticket." });
  events.push({ type: "pause", lane: "resting", at: hoursAgo(6, now), until: hoursAgo(-5, now), by: "ben", note: "Being moved." });
  for (const id of [".", ".."]) lane(id, { tags: [".."], label: `Dots ${id}` }, 1);
  for (let index = 1; index <= 125; ++index) lane(`job-${index}`, { tags: [index <= 5 ? "shown" : `team-${index % 4}`] }, index / 10);
  events.push({ type: "run", lane: "unscheduled", endedAt: hoursAgo(1, now), outcome: "success" });
  events.push({ type: "dashboard", name: "Payroll board", verdict: "healthy", observedAt: hoursAgo(8, now) });
  return events;
}

export class Site {
  home = mkdtempSync(join(tmpdir(), "stillgreen-pages-"));
  environment = { PATH: process.env.PATH, HOME: this.home, TZ: "UTC" };

  constructor(events) {
    mkdirSync(join(this.home, ".config/stillgreen"), { recursive: true, mode: 0o700 });
    writeFileSync(
      join(this.home, ".config/stillgreen/config.yaml"),
      `linkKey: key\npublic: {tags: [shown]}\ntokens:\n` +
        Object.entries({ ana: "operator", cy: "operator", vi: "viewer" })
          .map(([name, role]) => `  ${name}: {role: ${role}, token: ${tokenOf(name)}}\n`)
          .join(""),
      { mode: 0o600 },
    );
    if (events.length > 0) this.add(events);
  }

  command(...args) {
    const { status, stdout, stderr } = spawnSync("stillgreen", args, { env: this.environment, cwd: this.home, encoding: "utf8" });
    if (status === null || status === 2) throw new Error(`stillgreen ${args.join(" ")}: ${stderr}`);
    return stdout;
  }

  add(events) {
    writeFileSync(join(this.home, "events.jsonl"), events.map((event) => JSON.stringify(event) + "\n").join(""));
    this.command("import", "events.jsonl");
  }

  /** Listens on loopback, on the same port each time. */
  async start() {
    this.server = spawn("stillgreen", ["serve", "--listen", `127.0.0.1:${this.port ?? 0}`], { env: this.environment, stdio: ["ignore", "pipe", "inherit"] });
    for await (const line of createInterface(this.server.stdout)) {
      this.url = line.split(" ").at(-1);
      break;
    }
    this.port = new URL(this.url).port;
    return this;
  }

  async stop() {
    if (this.server.exitCode === null && this.server.kill()) await once(this.server, "exit");
  }

  async remove() {
    await this.stop();
    rmSync(this.home, { recursive: true });
  }
}

/** The pass of a message's link to `lane`, signed with the configuration's `linkKey`. */
export function passFor(lane) {
  const expiry = Math.floor(Date.now() / 3_600_000) + 72;
  return `${expiry}-${createHmac("sha256", "key").update(`${expiry} ${lane}`).digest("hex").slice(0, 32)}`;
}
