// The packaged extension in a real VS Code. `.ci/vscode` sets the variables that this needs.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { after, before, test } from "node:test";
import { type Browser, chromium } from "playwright-core";
import { endPrograms, Program, scratch, startServer, writeFiles } from "./server";
import { PATIENCE, Window } from "./window";

const LIMIT = { timeout: 4 * PATIENCE };

const EXTENSION = path.join(__dirname, "../..");
const BINARY = path.join(EXTENSION, "bin/moonstep");

function variable(name: string): string {
  return process.env[name] ?? assert.fail(`${name} is not set: run .ci/vscode`);
}

let url: string;
let browser: Browser | undefined;

before(async () => {
  url = await startServer(variable("CODE_SERVER_PREFIX"), variable("VSIX"));
  browser = await chromium.launch({
    executablePath: variable("CHROMIUM"),
    chromiumSandbox: process.getuid?.() !== 0,
    args: [
      "--disable-background-networking",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
}, LIMIT);

after(async () => {
  endPrograms();
  await browser?.close();
});

/** Opens a folder in a new window. A failure says what the window showed. */
async function inWindow(folder: string, use: (window: Window) => Promise<void>): Promise<void> {
  assert(browser);
  const page = await browser.newPage({ viewport: { width: 1100, height: 680 } });
  const window = new Window(page);
  try {
    await page.goto(`${url}?folder=${encodeURIComponent(folder)}`);
    await use(window);
  } catch (error) {
    console.error(await page.locator("body").innerText());
    throw error;
  } finally {
    await page.close();
  }
}

test("F5 debugs the open file with no launch.json, forwards and back", LIMIT, async () => {
  const folder = path.join(scratch, "shop");
  fs.cpSync(path.join(EXTENSION, "../../examples/baskets.lua"), path.join(folder, "baskets.lua"));

  await inWindow(folder, async (window) => {
    const { keyboard } = window.page;
    await window.openLuaFile("baskets.lua");
    await window.setBreakpoint("local sum = 0", 17);
    await keyboard.press("F5");
    await window.isStoppedAt(17, 3);
    for (let pass = 1; pass <= 2; pass += 1) {
      await keyboard.press("F10");
      await window.isStoppedAt(18, 3);
      await keyboard.press("F10");
      await window.isStoppedAt(19, 5);
    }
    await window.hasVariable(/^sum =\s*4$/);
    await window.shows(".editor-instance .view-line", /item\.price\s*sum\s=\s4,\sitem\s=\s.*jam/);

    await keyboard.press("F10");
    await window.isStoppedAt(18, 3);
    await window.hasVariable(/^sum =\s*7$/);
    await window.button("Step Back").click();
    await window.isStoppedAt(19, 5);
    await window.hasVariable(/^sum =\s*4$/);
    await window.shows(".call-stack-state-message", "in the past");

    await window.evaluate("self.items == Basket.items");
    await window.shows(".repl .evaluation-result", /^true$/);

    await window.hover("sum = sum + item.price", "item", "jam");
    if (process.env.SCREENSHOT)
      await window.page.screenshot({ path: process.env.SCREENSHOT, animations: "disabled" });

    await window.button("Reverse").click();
    await window.isStoppedAt(17, 3);
    await window.evaluate("self.owner = 'Eve'");
    await window.shows(".repl .evaluation-result", "past");

    // Ada's total is finished, and Bob's is the present.
    await keyboard.press("F5");
    await window.hasVariable(/^self =.*Bob/);
    await window.isStoppedAt(17, 3);
    await keyboard.press("F10");
    await window.isStoppedAt(18, 3);
    await window.evaluate("sum = 100");
    await window.hasVariable(/^sum =\s*100$/);
    await keyboard.press("F5");
    await window.shows(".repl .monaco-list-row", "Ada pays 7");
    await window.shows(".repl .monaco-list-row", "Bob pays 107");
    await window.hasEndedSession();
  });
});

test("F5 in a module says why nothing happened, and stops there from main", LIMIT, async () => {
  const folder = path.join(scratch, "project");
  writeFiles(folder, {
    "double.lua": "return function(n)\n  return 2 * n\nend",
    "main.lua": 'print(require("double")(21))',
  });

  await inWindow(folder, async (window) => {
    await window.openLuaFile("double.lua");
    await window.setBreakpoint("return 2 * n", 2);
    await window.page.keyboard.press("F5");
    await window.shows(".repl .monaco-list-row", "double.lua ended without stopping or printing");
    await window.hasEndedSession();
    await window.page.keyboard.press("Control+Shift+E");
    await window.openLuaFile("main.lua");
    await window.shows(".editor-instance .view-line", "require");
    await window.page.keyboard.press("F5");
    await window.isStoppedAt(2, 3);
    await window.hasVariable(/^n =\s*21$/);
    await window.page.keyboard.press("Shift+F5");
    await window.hasEndedSession();
  });
});

test("launch.json runs a script in a terminal, with the binary of the setting", LIMIT, async () => {
  const folder = path.join(scratch, "a greeter");
  const launch = {
    type: "moonstep",
    request: "launch",
    name: "Greet",
    program: "../greet.lua",
    args: ["good day"],
    cwd: "data",
    env: { MARK: "!" },
    console: "integratedTerminal",
  };
  writeFiles(folder, {
    ".vscode/launch.json": { configurations: [launch] },
    ".vscode/settings.json": { "moonstep.path": "tools/wrapper" },
    "tools/wrapper": `#!/bin/sh\ntouch wrapped\nexec '${BINARY}' "$@"\n`,
    "data/title.lua": 'return "Dr"',
    "greet.lua": `io.write("Name? "):flush()
local text = ("%s %s %s%s"):format(arg[1], require "title", io.read(), os.getenv "MARK")
print(text)`,
  });
  fs.chmodSync(path.join(folder, "tools/wrapper"), 0o755);

  await inWindow(folder, async (window) => {
    await window.openLuaFile("greet.lua");
    await window.setBreakpoint("print(text)", 3);
    await window.start("Greet");
    await window.answer("Name?", "Ada");
    await window.isStoppedAt(3, 1);
    await window.hasVariable(/^text =\s*"good day Dr Ada!"$/);
    assert(fs.existsSync(path.join(folder, "wrapped")));
    await window.page.keyboard.press("Shift+F5");
    await window.hasEndedSession();
  });
});

test("a program runs on after the editor has attached and detached", LIMIT, async () => {
  const folder = path.join(scratch, "service");
  writeFiles(folder, { "serve.lua": "local answer = 41\nprint(answer)" });
  const script = path.join(folder, "serve.lua");
  const program = new Program(BINARY, ["--listen", "0", "--wait", script]);
  const port = Number(await program.says(/(?<=127\.0\.0\.1:)\d+(?=\D)/));
  const attach = { type: "moonstep", request: "attach", name: "Attach", port };
  writeFiles(folder, { ".vscode/launch.json": { configurations: [attach] } });

  await inWindow(folder, async (window) => {
    await window.openLuaFile("serve.lua");
    await window.setBreakpoint("print(answer)", 2);
    await window.start("Attach");
    await window.isStoppedAt(2, 1);
    assert.equal(await window.button("Step Back").count(), 0);
    await window.hasVariable(/^answer =\s*41$/);
    await window.evaluate("answer = answer + 1");
    await window.hasVariable(/^answer =\s*42$/);
    await window.page.keyboard.press("Shift+F5");
    await window.hasEndedSession();
  });
  assert.equal(await program.ended, 0);
  assert.match(program.output, /^42$/m);
});
