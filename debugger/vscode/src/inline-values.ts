// Shows the selected frame's variables beside the code.

import type { DebugProtocol } from "@vscode/debugprotocol";
import * as vscode from "vscode";
import { DEBUG_TYPE } from "./configurations";
import { lastMentions } from "./mentions";

/** The locals and upvalues of a frame, by name. */
async function variablesOf(session: vscode.DebugSession, frameId: number) {
  const { scopes } = (await session.customRequest("scopes", {
    frameId,
  })) as DebugProtocol.ScopesResponse["body"];
  const found = new Map<string, DebugProtocol.Variable>();
  // Outermost first, so that a local replaces an upvalue of the same name.
  for (const { name, variablesReference } of scopes.toReversed()) {
    if (name === "Globals") continue;
    const { variables } = (await session.customRequest("variables", {
      variablesReference,
    })) as DebugProtocol.VariablesResponse["body"];
    for (const variable of variables) found.set(variable.name, variable);
  }
  return found;
}

/** Shows each variable once. Functions are left out, as their values say nothing. */
export const inlineValues: vscode.InlineValuesProvider = {
  async provideInlineValues(document, _, { frameId, stoppedLocation }) {
    const session = vscode.debug.activeDebugSession;
    if (session?.type !== DEBUG_TYPE) return [];
    const variables = await variablesOf(session, frameId);
    return [...lastMentions(document.getText(), stoppedLocation.start)].flatMap(([name, line]) => {
      const variable = variables.get(name);
      if (!variable || variable.type === "function") return [];
      return new vscode.InlineValueText(document.lineAt(line).range, `${name} = ${variable.value}`);
    });
  },
};
