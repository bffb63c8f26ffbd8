// Fills in what only the editor knows. The adapter checks the fields, and names a wrong one.

import * as path from "node:path";
import * as vscode from "vscode";

/** The `type` of our configurations. */
export const DEBUG_TYPE = "moonstep";

/** Makes F5 work without `launch.json`, and gives each launch an absolute working folder. */
export const configurations: vscode.DebugConfigurationProvider = {
  resolveDebugConfiguration(_, configuration) {
    if (configuration.request) return configuration;
    const document = vscode.window.activeTextEditor?.document;
    if (document?.languageId !== "lua" || document.isUntitled) {
      throw new Error("Open a saved Lua file to debug it, or name a program in launch.json.");
    }
    return {
      ...configuration,
      type: DEBUG_TYPE,
      request: "launch",
      name: path.basename(document.fileName),
      program: "${file}",
    };
  },

  resolveDebugConfigurationWithSubstitutedVariables(folder, configuration) {
    const program: unknown = configuration.program;
    const cwd: unknown = configuration.cwd ?? "";
    if (typeof program !== "string" || typeof cwd !== "string") return configuration;
    const start = folder?.uri.fsPath ?? (path.isAbsolute(program) ? path.dirname(program) : "");
    // The Debug Console would open on top of the program's terminal.
    const panel = configuration.console === "integratedTerminal" && {
      internalConsoleOptions: "neverOpen",
    };
    return { ...panel, ...configuration, cwd: path.resolve(start, cwd) };
  },
};
