// Usage: node .ci/smoke.mjs COMMAND...
//
// Uses each part of a built `moonstep` once, on any system. COMMAND is the binary's path, or an
// emulator and that path.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { on, once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";

const words = process.argv.slice(2);
const [program, ...prefix] = words.with(-1, path.resolve(words.at(-1)));
const cwd = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), "moonstep smoke ")));
fs.cpSync(path.join(import.meta.dirname, "../examples"), cwd, { recursive: true });
fs.mkdirSync(path.join(cwd, ".git"));
const timeout = 120_000;
const children = [];
process.on("exit", () => {
  children.forEach((child) => child.kill());
  fs.rmSync(cwd, { recursive: true, maxRetries: 10 });
});

function run(args, input) {
  const ending = spawnSync(program, [...prefix, ...args], { cwd, input, timeout });
  assert.ifError(ending.error);
  return `${ending.stdout}${ending.stderr}`.replaceAll("\r\n", "\n");
}

function start(context, args) {
  const child = spawn(program, [...prefix, ...args], { cwd });
  children.push(child);
  context.after(() => child.kill());
  return child;
}

/** The messages of a debug adapter. */
async function* frames(stream) {
  let unread = Buffer.alloc(0);
  for await (const bytes of stream) {
    unread = Buffer.concat([unread, bytes]);
    for (let header; (header = /^Content-Length: (\d+)\r\n\r\n/.exec(unread.toString("latin1"))); ) {
      const end = header[0].length + Number(header[1]);
      if (unread.length < end) break;
      yield JSON.parse(unread.subarray(header[0].length, end));
      unread = unread.subarray(end);
    }
  }
}

/** Stops `orders.lua` at a breakpoint, looks at it, and lets it print and fail. */
async function debugOrders(input, output, command, settings) {
  const [messages, seen] = [frames(input), []];
  let seq = 0;
  const find = async (wanted) => {
    while (!seen.some(wanted)) seen.push((await messages.next()).value ?? assert.fail("no answer"));
    return seen.splice(seen.findIndex(wanted), 1)[0];
  };
  const event = async (name) => (await find((it) => it.event === name)).body;
  const ask = async (command, body) => {
    const text = JSON.stringify({ seq: ++seq, type: "request", command, arguments: body });
    output.write(`Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`);
    const response = await find((it) => it.request_seq === seq);
    assert.ok(response.success, response.message);
    return response.body;
  };
  const folder = run(["-e", "io.write((require('lfs').currentdir()))"]);
  const source = { path: folder + (folder.startsWith("/") ? "/" : "\\") + "orders.lua" };

  await ask("initialize", { adapterID: "moonstep" });
  await ask(command, { program: source.path, ...settings });
  await ask("setBreakpoints", { source, breakpoints: [{ line: 22 }] });
  await ask("configurationDone", {});
  const { threadId } = await event("stopped");
  const [frame] = (await ask("stackTrace", { threadId })).stackFrames;
  assert.deepEqual([frame.source.path, frame.line], [source.path, 22]);
  assert.equal((await ask("evaluate", { expression: "#orders", frameId: frame.id })).result, "3");
  if (command === "launch") await find((it) => it.body?.output === "adding up 3 orders\n");
  await ask("continue", { threadId });
  assert.equal((await event("stopped")).reason, "exception");
  await ask("continue", { threadId });
  assert.equal((await event("exited")).exitCode, 1);
  await ask("disconnect", {});
}

async function connect(child) {
  const [line] = await once(createInterface(child.stderr), "line");
  return net.connect(Number(/127\.0\.0\.1:(\d+)/.exec(line)[1]), "127.0.0.1");
}

test("a long loop, and the deepest nesting, fit the native stack", () => {
  const script = `local sum = 0 for i = 1, 1e7 // 1 do sum = sum + i % 3 end print(sum)
    local function nest() return (('x'):gsub('x', nest)) end print((pcall(nest)))`;
  assert.equal(run(["-"], script), "10000000\nfalse\n");
});

test("files, modules and commands", () => {
  const script = `local lfs = require 'lfs'
    assert(lfs.mkdir 'café') assert(lfs.chdir 'café')
    assert(io.open('answer.lua', 'w')):write('return 42\\n'):close()
    print((require 'answer'), io.popen('echo hello'):read(), os.execute 'exit 3')
    print(io.open 'absent')`;
  const expected = "42\thello\tnil\texit\t3\nnil\tabsent: No such file or directory\t2\n";
  assert.equal(run(["-"], script), expected);
});

test("text files have the system's line ends, and binary files have their own", () => {
  const script = `local windows = package.config:sub(1, 1) ~= '/'
    assert(io.open(windows and 'NUL' or '/dev/null', 'w')):close()
    for length = 32765, 32769 do
      local line = ('x'):rep(length)
      io.open('text', 'w'):write(line, '\\n12\\n'):close()
      local text <close> = io.open('text')
      local binary <close> = io.open('text', 'rb')
      assert(text:read() == line and text:read('n') == 12 and text:read('a') == '\\n')
      assert(binary:read('a') == line .. (windows and '\\r\\n12\\r\\n' or '\\n12\\n'))
    end print 'done'`;
  assert.equal(run(["-"], script), "done\n");
});

test("a time limit ends a command that is being waited for", () => {
  fs.writeFileSync(path.join(cwd, "sleep.lua"), "require('system.core').sleep(200)");
  for (const wait of ["io.popen(line):read()", "io.popen(line, 'w'):write(('x'):rep(1e6))"]) {
    const script = `local line = '"' .. arg[-3] .. '" sleep.lua' ${wait}`;
    assert.match(run(["--timeout", "0.5", "-"], script), /time limit reached/);
  }
});

test("a breakpoint takes the system's own spelling of a path", () => {
  const file = run(["-e", "io.write((require('lfs').currentdir()), package.config:sub(1, 1))"]);
  const commands = `.break "${file}orders.lua:22"\n.continue\n`;
  assert.match(run(["debug", "orders.lua"], commands), /orders.lua:22 in total \(breakpoint 1\)/);
});

test("the debugger goes back", () => {
  const transcript = run(["debug", "orders.lua"], ".continue\n.why order.price\n");
  assert.match(transcript, /orders.lua:16 in apply_coupons \(order.price was 3, is now nil/);
});

test("an editor launches a program", { timeout }, async (context) => {
  const adapter = start(context, ["dap"]);
  await debugOrders(adapter.stdout, adapter.stdin, "launch", {});
});

const withPort = { timeout, skip: process.platform === "darwin" && "macOS has no ports" };

test("an editor launches a program through a port", withPort, async (context) => {
  const socket = await connect(start(context, ["dap", "--port", "0"]));
  await debugOrders(socket, socket, "launch", {});
  socket.destroy();
});

test("an editor attaches to a program", withPort, async (context) => {
  const socket = await connect(start(context, ["--listen", "0", "--wait", "orders.lua"]));
  await debugOrders(socket, socket, "attach", {});
  socket.destroy();
});

test("a sweep finds the line", () => {
  const inputs = ["--input", "4 4 4", "--input", "4 4 2"];
  const report = run(["sweep", "stockroom.lua", "--journal", "Shelf.count", ...inputs]);
  assert.match(report, /stockroom.lua:18 writes the field in no passing run/);
});

test("an agent finds the write", { timeout }, async (context) => {
  const server = start(context, ["mcp"]);
  const lines = on(createInterface(server.stdout), "line");
  const send = (message) => server.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
  let id = 0;
  const ask = async (method, params) => {
    send({ id: ++id, method, params });
    return JSON.parse((await lines.next()).value[0]).result;
  };
  const call = async (name, settings) =>
    JSON.parse((await ask("tools/call", { name, arguments: settings })).content[0].text);

  const clientInfo = { name: "smoke", version: "1" };
  await ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  send({ method: "notifications/initialized" });
  await call("debug_session", { action: "launch", program: "orders.lua", run: "toEnd" });
  const { stops } = await call("debug_control", { action: "why", expression: "order.price" });
  assert.deepEqual([stops[0].line, stops[0].before], [16, "3"]);
  server.stdin.end();
  await once(server, "exit");
});
