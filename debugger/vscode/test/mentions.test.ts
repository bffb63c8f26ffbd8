import assert from "node:assert/strict";
import { test } from "node:test";
import { lastMentions } from "../src/mentions";

/** A program that is stopped at `●`, and the line, counted from 0, on which `x` is shown. */
const CASES: [title: string, program: string, line: number | undefined][] = [
  ["at its last mention", "local x = 1\nx = 2\n●f()\nx = 3", 1],
  ["on the stopped line", "local x\n●if y then return x end", 1],
  ["as a parameter", "function f(x)\n●g()\nend", 0],
  ["at the closing end", "function f()\nlocal x\n●end", 1],
  ["where it shadows another", "local x\ndo\nlocal x\n●f()\nend", 2],
  ["in the test of a repeat", "repeat\nlocal x\nuntil ●f()", 1],
  ["after a concatenation", "local x\ny = 'a'..x\n●f()", 1],
  ["after a label", "local x\n::top:: x = 1\n●f()", 1],
  ["with CRLF", "local x -- end\r\nx = 'a\\\r\nb'\r\n●f()", 1],
  ["not outside the stopped function", "local x\nfunction f()\n●g()\nend", undefined],
  ["not in another function", "local x\nfunction f(x) end\n●g()", 0],
  ["not in a function on the stopped line", "local x\n●f(function(x) end)", 0],
  ["not in a finished loop", "local x\nfor x = 1, 2 do do end f(x) end\n●g()", 0],
  ["not in a finished repeat", "local x\nrepeat local x until f()\n●g()", 0],
  ["not in another branch", "local x\nif y then local x\nelse\n●f()\nend", 0],
  ["not as a field or a method", "local x\ny.x = y:x(0x1)\n●f()", 0],
  ["not in a string", 'local x\nf(\'x\', "\\"x", [=[ ]] x\nend]=])\n●f()', 0],
  ["not in a comment", "local x\n-- x\n--[[ function\nx ]]\n●f()", 0],
  ["nowhere after an edit that unbalances the blocks", "local x\nend end\n●f(x)", undefined],
];

for (const [title, program, line] of CASES) {
  test(`a value is shown ${title}`, () => {
    const lines = program.slice(0, program.indexOf("●")).split("\n");
    const stop = { line: lines.length - 1, character: lines.at(-1)?.length ?? 0 };
    assert.equal(lastMentions(program.replace("●", ""), stop).get("x"), line);
  });
}
