// Finds the line on which to show each variable.
//
// The adapter says what a name means at the stop. Elsewhere it may mean another variable: in another
// function, in a block that has ended, or before a `local` that shadows it. Its last mention in the
// stopped function's open blocks is none of these.

/** A place in a text, counted from 0. */
export interface Position {
  line: number;
  character: number;
}

interface Block {
  opener: string;
  /** The line of each name's last mention. */
  lines: Map<string, number>;
}

const TOKEN = new RegExp(
  [
    /(?:--)?\[(=*)\[[^]*?\]\1\]/, // A long string or comment.
    /--.*/,
    /"(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*'/,
    /\d[\w.]*/,
    /\.\.+|::|[.:]\s*\w+/, // A field, which is no variable, or what looks like the start of one.
    /(?<word>\w+)/,
  ]
    .map((part) => part.source)
    .join("|"),
  "g",
);

/** The names and keywords of Lua source. */
function* words(text: string): Generator<Position & { word: string }> {
  let line = 0;
  let lineStart = 0;
  let lineEnd = text.indexOf("\n");
  for (const { groups, index } of text.matchAll(TOKEN)) {
    while (lineEnd !== -1 && lineEnd < index) {
      line += 1;
      lineStart = lineEnd + 1;
      lineEnd = text.indexOf("\n", lineStart);
    }
    if (groups?.word) yield { word: groups.word, line, character: index - lineStart };
  }
}

/** The line of each name's last mention, up to the line of `stop`, where it means what it does there. */
export function lastMentions(text: string, stop: Position): Map<string, number> {
  const blocks: Block[] = [{ opener: "function", lines: new Map() }];
  const open = (opener: string) => blocks.push({ opener, lines: new Map() });

  for (const { word, line, character } of words(text)) {
    const block = blocks.at(-1);
    if (!block || line > stop.line) break;
    const isAhead = line === stop.line && character >= stop.character;
    if (isAhead && ["function", "end", "else"].includes(word)) break;

    if (["function", "if", "for", "while", "repeat"].includes(word)) {
      open(word);
    } else if (word === "do" && ["for", "while"].includes(block.opener)) {
      block.opener = word;
    } else if (word === "do") {
      open(word);
    } else if (word === "else" || word === "elseif") {
      block.lines.clear();
    } else if (word === "end" || (word === "until" && line < stop.line)) {
      blocks.pop();
    } else {
      block.lines.set(word, line);
    }
  }
  const ownBlocks = blocks.slice(blocks.findLastIndex(({ opener }) => opener === "function"));
  return new Map(ownBlocks.flatMap(({ lines }) => [...lines]));
}
