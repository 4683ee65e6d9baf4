// Makes tool calls with the official TypeScript client. Reads a job as JSON on
// standard input, and prints the tools' names and each call's outcome.
import { json } from "node:stream/consumers";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const job = await json(process.stdin);

const client = new Client({ name: "e2e", version: "0" }, { versionNegotiation: { mode: job.negotiation } });
await client.connect(
  job.url
    ? new StreamableHTTPClientTransport(new URL(job.url), {
        requestInit: { headers: { Authorization: `Bearer ${job.token}` } },
      })
    : new StdioClientTransport({ command: job.binary, args: ["stdio"], env: process.env }),
);

const { tools } = await client.listTools();
const outcomes = [];
for (const call of job.calls) {
  const result = await client.callTool(call);
  outcomes.push({ text: result.content.map((block) => block.text).join(""), failed: result.isError });
}
await client.close();
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), outcomes }));
