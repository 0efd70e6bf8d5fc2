// Drives `stillgreen mcp` with an official client, and prints what came back as JSON.
// Usage: node client.js handshake|stateless COMMAND...
const [generation, command, ...args] = process.argv.slice(2);
const identity = { name: "test", version: "1.0.0" };

let client;
if (generation === "stateless") {
  const { Client } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  client = new Client(identity, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  await client.connect(new StdioClientTransport({ command, args }));
} else {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  client = new Client(identity);
  await client.connect(new StdioClientTransport({ command, args }));
}

const call = (name, values = {}) => client.callTool({ name, arguments: values });
const fact = await call("record_fact", { subject: "a", predicate: "is", object: "1" });
await call("record_decision", { label: "d", content: "x", premises: [fact.structuredContent.id] });
await call("retract_fact", { id: fact.structuredContent.id });
console.log(
  JSON.stringify({
    era: client.getProtocolEra?.() ?? "legacy",
    tools: (await client.listTools()).tools.length,
    status: await call("get_status"),
    stale: await call("check_stale"),
    wrong: await call("search_context", { query: 7 }),
    unknown: await call("approve").catch((error) => error.code),
  }),
);
await client.close();
