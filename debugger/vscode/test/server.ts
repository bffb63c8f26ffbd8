// A VS Code of its own for one test run: code-server on a loopback port, with the extension installed.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";

/** Nothing that would cover the editor, move the focus or use the network. */
const SETTINGS = {
  "chat.disableAIFeatures": true,
  "debug.showInStatusBar": "always",
  "editor.minimap.enabled": false,
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "remote.autoForwardPorts": false,
  "terminal.integrated.environmentChangesRelaunch": false,
  "terminal.integrated.gpuAcceleration": "off",
  "window.commandCenter": false,
  "workbench.colorTheme": "Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** The folder of everything that the run writes. */
export const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "moonstep-")));

const running = new Set<Program>();

process.on("exit", () => {
  endPrograms();
  fs.rmSync(scratch, { recursive: true, maxRetries: 10 });
});
for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

/** A child in a process group of its own, so that its children end with it. */
export class Program {
  /** All that it has written, to either stream. */
  output = "";
  /** Its exit code. */
  readonly ended: Promise<unknown>;
  private readonly child: ChildProcessWithoutNullStreams;

  constructor(command: string, words: string[], env = process.env) {
    this.child = spawn(command, words, { cwd: scratch, env, detached: true });
    running.add(this);
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        this.output += text;
        this.child.emit("output");
      });
    }
    this.ended = once(this.child, "close").then(([code]: unknown[]) => code);
    this.child.on("close", () => running.delete(this));
  }

  /** Waits for output that matches, and gives the match. */
  async says(pattern: RegExp): Promise<string> {
    for (;;) {
      const match = pattern.exec(this.output);
      if (match) return match[0];
      if (!running.has(this)) throw new Error(`ended without ${pattern.source}:\n${this.output}`);
      await Promise.race([once(this.child, "output"), this.ended]);
    }
  }

  /** Ends the whole group at once. */
  end(): void {
    try {
      if (this.child.pid) process.kill(-this.child.pid, "SIGKILL");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
    }
  }
}

/** Ends every program that the run has started. */
export function endPrograms(): void {
  for (const program of running) program.end();
}

/** Writes files, and the folders on their way. */
export function writeFiles(folder: string, files: Record<string, string | object>): void {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
  }
}

/** Installs `vsix` in the code-server of the conda environment `prefix`, starts it, and gives its URL. */
export async function startServer(prefix: string, vsix: string): Promise<string> {
  const home = path.join(scratch, "home");
  writeFiles(home, { "data/User/settings.json": SETTINGS });
  const environment = { PATH: process.env.PATH, HOME: home, EXTENSIONS_GALLERY: "{}" };
  // The launcher script would leave a shell between us and the server.
  const run = (...words: string[]) =>
    new Program(
      path.join(prefix, "bin/node"),
      [
        path.join(prefix, "share/code-server/out/node/entry.js"),
        `--user-data-dir=${home}/data`,
        `--extensions-dir=${home}/extensions`,
        "--disable-telemetry",
        "--disable-update-check",
        ...words,
      ],
      environment,
    );

  const installer = run(`--install-extension=${vsix}`);
  if ((await installer.ended) !== 0) throw new Error(installer.output);
  const server = run("--bind-addr=127.0.0.1:0", "--auth=none", "--disable-workspace-trust");
  return server.says(/http:\/\/127\.0\.0\.1:\d+\//);
}
