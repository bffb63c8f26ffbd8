// Drives the binary that MOONSTEP names as an agent would, from a sweep to the faulty line.

import assert from "node:assert/strict";
import { copyFile, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { z } from "zod";

const program = "stockroom.lua";

const Answer = z.looseObject({
  status: z.enum(["ok", "timeout", "error"]),
  runState: z.string(),
  sequence: z.int(),
  seed: z.int().nullable(),
  stops: z.array(z.looseObject({ line: z.int() })),
  breakpoints: z.array(z.unknown()),
  summary: z.string().min(1),
  nextStep: z.string().min(1),
});

const Failure = z.object({
  input: z.array(z.string()),
  suspect: z.object({ line: z.int(), position: z.string() }),
});

async function connect(context: TestContext): Promise<Client> {
  const command = process.env.MOONSTEP;
  assert.ok(command, "MOONSTEP is the path of the binary");
  const cwd = await mkdtemp(join(tmpdir(), "moonstep-"));
  await copyFile(new URL(`../../../../examples/${program}`, import.meta.url), join(cwd, program));
  const client = new Client({ name: "test", version: "1.0.0" });
  context.after(async () => {
    await client.close();
    await rm(cwd, { recursive: true });
  });
  await client.connect(new StdioClientTransport({ command, args: ["mcp"], cwd }));
  return client;
}

async function call(client: Client, name: string, given: Record<string, unknown>) {
  const result = await client.callTool({ name, arguments: given });
  const answer = Answer.parse(result.structuredContent);
  assert.equal(result.isError, answer.status === "error");
  return answer;
}

test("the server lists its tools", async (context) => {
  const client = await connect(context);
  assert.equal(client.getServerVersion()?.name, "moonstep");
  const { tools } = await client.listTools();
  assert.deepEqual(
    tools.map((tool) => tool.name),
    ["debug_session", "debug_control", "debug_inspect"],
  );
  await client.ping();
});

test("a sweep names the line, and a launch goes back to it", async (context) => {
  const client = await connect(context);
  const swept = await call(client, "debug_session", {
    action: "sweep",
    program,
    inputs: [["2"], ["9", "4"]],
    journal: { property: "Shelf.count" },
  });
  const { input, suspect } = Failure.parse(swept.failure);
  assert.equal(suspect.line, 18);

  const launch = { action: "launch", program, args: input, seed: swept.seed, run: "toEnd" };
  assert.equal((await call(client, "debug_session", launch)).exitCode, 1);
  const there = await call(client, "debug_control", { action: "goto", position: suspect.position });
  assert.equal(there.stops[0]?.line, 18);
  const wanted = await call(client, "debug_inspect", { action: "evaluate", expression: "wanted" });
  assert.equal(wanted.value, "4");
  const ended = await call(client, "debug_session", { action: "terminate" });
  assert.equal(ended.runState, "terminated");
});

test("a refusal lists what would fit", async (context) => {
  const client = await connect(context);
  const refused = await call(client, "debug_session", { action: "launch", program: "stock.lua" });
  assert.equal(refused.status, "error");
  assert.match(refused.summary, /the nearest are: stockroom\.lua/);
  await assert.rejects(client.callTool({ name: "debug" }), /debug_session/);
});
