// Connects the official SDK to a server, makes the calls that are given as JSON, and prints what it saw.
// Usage: node client.js 2025|2026 URL CALLS, with the key in CROSSLORE_KEY.

const [generation, url, calls] = process.argv.slice(2);
const isModern = generation === "2026";
const { Client, StreamableHTTPClientTransport } = isModern
  ? await import("@modelcontextprotocol/client")
  : {
      ...(await import("@modelcontextprotocol/sdk/client/index.js")),
      ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
    };

const options = isModern ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
const client = new Client({ name: "sdk", version: "1" }, options);
const headers = { Authorization: `Bearer ${process.env.CROSSLORE_KEY}` };
const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
await client.connect(transport);

const { tools } = await client.listTools();
const results = [];
for (const call of JSON.parse(calls)) {
  const { content } = await client.callTool(call);
  results.push(JSON.parse(content[0].text));
}
console.log(
  JSON.stringify({
    version: transport.protocolVersion,
    session: transport.sessionId,
    instructions: client.getInstructions(),
    tools: tools.map((tool) => tool.name),
    results,
  }),
);
await client.close();
