// F5 in a module runs only that file, which ends at once with nothing to show. This says why.

import * as path from "node:path";
import type { DebugProtocol } from "@vscode/debugprotocol";
import * as vscode from "vscode";

/** Watches a launch of the open file, and explains it if it neither stops nor prints. */
export const silentRuns: vscode.DebugAdapterTrackerFactory = {
  createDebugAdapterTracker({ configuration }) {
    const file = vscode.window.activeTextEditor?.document.fileName;
    if (file === undefined || configuration.program !== file) return undefined;
    // What goes to a terminal is not seen here.
    if ((configuration.console ?? "internalConsole") !== "internalConsole") return undefined;
    let isSilent = true;
    return {
      onDidSendMessage({ event }: Partial<DebugProtocol.Event>) {
        if (event === "stopped" || event === "output") isSilent = false;
        if (event !== "exited" || !isSilent) return;
        vscode.debug.activeDebugConsole.appendLine(
          `${path.basename(file)} ended without stopping or printing. If it is a module, ` +
            "press F5 in the main script, or name that as the program in launch.json.",
        );
      },
    };
  },
};
