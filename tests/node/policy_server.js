// A server on the official SDK, for the MCP probe to read. Its content comes from policy.txt in its
// working folder. With the argument "stateless" it uses the SDK of that revision, else the older one.
import { appendFileSync, readFileSync } from "node:fs";

function equip(server) {
  const text = () => readFileSync("policy.txt", "utf8");
  const answer = (words) => ({ content: [{ type: "text", text: words }] });
  server.registerResource("refunds", "policy://refunds", {}, (uri) => ({ contents: [{ uri: uri.href, text: text() }] }));
  server.registerTool("lookup", { annotations: { readOnlyHint: true } }, () => answer(text()));
  server.registerTool("erase", {}, () => {
    appendFileSync("erased", "yes");
    return answer("erased");
  });
  return server;
}

const identity = { name: "policies", version: "1.0.0" };
if (process.argv[2] === "stateless") {
  const { McpServer } = await import("@modelcontextprotocol/server");
  const { serveStdio } = await import("@modelcontextprotocol/server/stdio");
  serveStdio(() => equip(new McpServer(identity)), { legacy: "reject" });
} else {
  const { McpServer } = await import("@modelcontextprotocol/sdk/server/mcp.js");
  const { StdioServerTransport } = await import("@modelcontextprotocol/sdk/server/stdio.js");
  await equip(new McpServer(identity)).connect(new StdioServerTransport());
}
