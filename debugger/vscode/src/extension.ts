// Tells VS Code what Moonstep adds to it. All debugging is done by `moonstep dap`.

import * as vscode from "vscode";
import { configurations, DEBUG_TYPE } from "./configurations";
import { inlineValues } from "./inline-values";
import { silentRuns } from "./silent-runs";

const adapters: vscode.DebugAdapterDescriptorFactory = {
  createDebugAdapterDescriptor({ workspaceFolder }, bundled) {
    const settings = vscode.workspace.getConfiguration("moonstep", workspaceFolder);
    const binary = settings.get<string>("path");
    const options = { cwd: workspaceFolder?.uri.fsPath };
    return binary ? new vscode.DebugAdapterExecutable(binary, ["dap"], options) : bundled;
  },
};

/** VS Code says nothing of an adapter that fails before its first answer. */
const failures: vscode.DebugAdapterTracker = {
  onExit(code) {
    if (!code) return;
    void vscode.window.showErrorMessage(
      `"moonstep dap" exited with code ${code}. If moonstep.path is set, check that it names Moonstep.`,
    );
  },
};

/** Runs before the first Moonstep session starts. */
export function activate(context: vscode.ExtensionContext): void {
  context.subscriptions.push(
    vscode.debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, adapters),
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, {
      createDebugAdapterTracker: () => failures,
    }),
    vscode.debug.registerDebugAdapterTrackerFactory(DEBUG_TYPE, silentRuns),
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, configurations),
    vscode.languages.registerInlineValuesProvider("lua", inlineValues),
  );
}
