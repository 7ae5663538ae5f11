// How the page spells figures, and reads options and patterns.

import assert from "node:assert/strict";
import { test } from "node:test";
import { wordStart } from "../data/catalog.js";
import { COUNT, changeText, costText, secondsText, shareText } from "../data/format.js";
import { EVERYTHING, optionsText, parseOptions, parseTime, rowsText } from "../data/options.js";
import { glob } from "../data/patterns.js";

test("an exact half goes to the even digit, as in the report", () => {
  assert.deepEqual(
    [shareText(1, 400), shareText(3, 400), shareText(1, 16), shareText(5, 0)],
    ["0.2%", "0.8%", "6.2%", "0.0%"],
  );
  const microseconds = { unit: "time", factor: 1000 };
  assert.deepEqual(
    [1125, 10250, 999_500, 7, 0].map((it) => costText(microseconds, it)),
    ["1.12 ms", "10.2 ms", "1.00 s", "7.00 µs", "0"],
  );
  assert.equal(costText({ unit: "memory", factor: 1 }, 1000), "0.98 KiB");
});

test("counts are whole, and marked where a browser rounds them", () => {
  assert.equal(costText(COUNT, 12_345_678_901), "12,345,678,901");
  assert.equal(costText(COUNT, 2 ** 63), "~9,223,372,036,854,775,808");
  assert.equal(changeText(COUNT, 2 ** 60, 2 ** 60 + 1024), "~-1,024");
});

test("options read back as they are written", () => {
  const selection = {
    ...EVERYTHING,
    focus: ["it's a *", "-[View draw:]", "a\\b"],
    label: ["k=v w"],
    time: ["1s.."],
  };
  const text = optionsText(selection, true, "D1mr");
  assert.equal(
    text,
    `--mine --event D1mr --time 1s.. --label 'k=v w' --focus 'it'\\''s a *' --focus='-[View draw:]' --focus 'a\\b'`,
  );
  assert.deepEqual(parseOptions(text), { selection, isMine: true, event: "D1mr" });
  assert.deepEqual(
    [parseTime("300ms..1.5"), secondsText(10e9), secondsText(1500), rowsText([1, 2, 3, 7])],
    [[3e8, 1.5e9], "10s", "0.0000015s", "1-3,7"],
  );
});

test("wrong options are refused with their cause", () => {
  for (const [text, cause] of [
    ["--time 2..1", /later TO/],
    ["--time 1h..", /FROM\.\.TO/],
    ["--part 0", /rows such as/],
    ["--label x", /KEY=PATTERN/],
    ["--focus", /needs a value/],
    ["--focus 'a", /quote/],
    ["--hide a", /the page takes/],
  ]) {
    assert.throws(() => parseOptions(text), cause);
  }
});

test("only * and ? are special in a pattern, and many stars take no time", () => {
  assert.ok(glob("caf?*[]")("café::operator[]") && glob("?")("😀") && glob("a*b")("a*cb"));
  assert.ok(!glob("a.c")("abc") && !glob("a?")("a") && !glob("*a".repeat(30) + "b")("a".repeat(200)));
});

test("the last word of a name is what follows its namespaces, whatever its brackets hold", () => {
  for (const [name, word] of [
    ["v8::(anonymous namespace)::Invoke<a::b>(c::d)", "Invoke<a::b>(c::d)"],
    ["std::operator<", "operator<"],
    ["Twig\\Lexer->tokenize", "tokenize"],
    ["org.mill.Stone.grind", "grind"],
    ["net/http.(*conn).serve", "http.(*conn).serve"],
    ["/src/app.test.c", "app.test.c"],
    ["(anonymous) (lib/tsc.js)", "(anonymous) (lib/tsc.js)"],
  ]) {
    assert.equal(name.slice(wordStart(name)), word);
  }
});
