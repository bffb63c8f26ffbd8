// What a user does and sees in a window of VS Code. Each action waits for its visible effect.

import { errors, type Locator, type Page } from "playwright-core";

/** Far more milliseconds than a busy machine needs. Only a failure waits this long. */
export const PATIENCE = 90_000;

export class Window {
  constructor(readonly page: Page) {
    page.setDefaultTimeout(PATIENCE);
  }

  /** Waits until a part of the window shows `text`, and gives that part. */
  async shows(selector: string, text?: string | RegExp, timeout?: number): Promise<Locator> {
    const part = this.page.locator(selector, { hasText: text }).filter({ visible: true }).first();
    await part.waitFor({ timeout });
    return part;
  }

  /** Repeats a mouse action until it has its effect: VS Code drops one while it starts or redraws. */
  private async insist(
    action: () => Promise<void>,
    selector: string,
    text?: string | RegExp,
  ): Promise<void> {
    for (let timeout = 1000; ; timeout *= 2) {
      await action();
      try {
        await this.shows(selector, text, timeout);
        return;
      } catch (error) {
        if (timeout > PATIENCE / 2 || !(error instanceof errors.TimeoutError)) throw error;
      }
    }
  }

  /** Opens a file, and waits until it can be debugged. */
  async openLuaFile(name: string): Promise<void> {
    const entry = await this.shows(".explorer-folders-view .monaco-list-row", name);
    await this.insist(() => entry.click(), ".editor-instance .view-line");
    // F5 and F9 do not debug until the extension host is up. The margin's hint appears with it.
    await this.insist(async () => {
      await this.page.mouse.move(0, 0);
      await this.page
        .locator(".editor-instance .monaco-editor")
        .hover({ position: { x: 9, y: 9 } });
    }, ".editor-instance .codicon-debug-hint");
  }

  /** Sets a breakpoint on the line that holds `code`, and leaves the cursor at its end. */
  async setBreakpoint(code: string, line: number): Promise<void> {
    const row = await this.shows(".editor-instance .view-line", code);
    await this.insist(() => row.click(), ".statusbar-item", `Ln ${line},`);
    await this.page.keyboard.press("F9");
    await this.shows(".editor-instance .codicon-debug-breakpoint");
  }

  /** Starts the configuration that `launch.json` offers. */
  async start(name: string): Promise<void> {
    await this.shows(".statusbar-item", `${name} (`);
    await this.page.keyboard.press("F5");
  }

  async isStoppedAt(line: number, column: number): Promise<void> {
    await this.shows(".debug-call-stack .line-number", new RegExp(`^${line}:${column}$`));
    await this.shows(".debug-top-stack-frame-line");
    // Moving the cursor there takes the focus, and is the last thing that a stop does.
    await this.shows(".statusbar-item", `Ln ${line}, Col ${column}`);
  }

  /** A button of the debug toolbar. */
  button(name: string): Locator {
    return this.page.locator(".debug-toolbar").getByRole("button", { name });
  }

  async hasVariable(text: RegExp): Promise<void> {
    await this.shows(".debug-variables .monaco-list-row", text);
  }

  /** Points at `word` on the line that holds `code`, and waits for a hover that shows `text`. */
  async hover(code: string, word: string, text: string): Promise<void> {
    const line = await this.shows(".editor-instance .view-line", code);
    const point = async () => {
      await this.page.mouse.move(0, 0);
      await line.locator("span[class^=mtk]", { hasText: new RegExp(`^\\s*${word}\\s*$`) }).hover();
    };
    await this.insist(point, ".debug-hover-widget", text);
  }

  async evaluate(code: string): Promise<void> {
    const input = await this.shows(".repl-input-wrapper");
    await this.insist(() => input.click(), ".repl-input-wrapper .monaco-editor.focused");
    await this.page.keyboard.insertText(code);
    await this.shows(".repl-input-wrapper", code);
    await this.page.keyboard.press("Enter");
  }

  /** Types a line into the terminal that shows `prompt`. */
  async answer(prompt: string, line: string): Promise<void> {
    await this.shows(".xterm-rows", prompt);
    await this.page.locator(".xterm-helper-textarea").pressSequentially(`${line}\n`);
  }

  async hasEndedSession(): Promise<void> {
    await this.page.locator(".debug-toolbar").waitFor({ state: "hidden" });
  }
}
