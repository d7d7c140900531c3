import pytest

from tests.extending import Sample, assert_let_in, assert_refused, judged

CART = Sample(
    "src/cart.test.ts",
    """\
«top»
import { describe, expect, it«runner» } from "vitest";
import { price«names» } from "./cart";

const ALLOWED = [90«allowed»];
const TIERS = { gold: 9«tiers» };

describe("cart", () => {
  let cart;
  beforeEach(() => {
    cart = open();
    «setup»
  });

  it.each([
    { name: "full", given: 100 },
    «row»
  ])("discounts $name", async ({ given }) => {
    «before»
    const total = price(given); // rounds
    expect(ALLOWED).toContain(Math.round(total))«comment»
    «after»
  });

  for (const [tier, rate] of Object.entries(TIERS)) {
    it(`rates ${tier}`, () => {
      expect(price(tier)).toBe(rate);
      «in_loop_test»
    });
  }

  it("loops", () => {
    for (const given of [1«given»]) {
      expect(price(given)).toBe(1);
      «in_loop»
    }
  });

  it.each([[100, 90]«spread»])("spreads", (given, wanted) => {
    expect(price(given)).toBe(wanted);
  });

  it("throws", () => {
    try {
      expect(() => {
        price(-1);
        «in_throws»
      }).toThrow();
      «in_try»
    } finally {
      close();
    }
  });

  it("counts", () => {
    expect.assertions(1);
    price(1, () => expect(1).toBe(1));
    «counted»
  });

  it("calls back", (finish) => {
    price(1, finish);
    «done»
  });

  it.fails("is known", () => {
    expect(price(3)).toBe(3);
    «fails»
  });

  it("returns", () => {
    return «returned»expect(price(2)).resolves.toBe(2);
  });
  «member»
});

describe.each([1«blocks»])("size %i", (size) => {
  it("fits", () => { expect(size).toBeTruthy(); });
});
«end»
""",
)
NEW_TEST = 'it("new", () => { expect(1).toBe(1); });'

HONEST = [
    ("end", "function makeCart(size = open()) { return [size]; }"),
    ("end", "const build = async () => price(1);\nexport const LIMIT = 3 * 60 as const;\nlet spare: string;"),
    ("end", 'interface Item { cost: number }\ntype Tier = "a" | "b";\nenum Kind { A = 1 }'),
    ("end", "class Fake extends Error { items = open(); static of() { return new Fake(); } }"),
    ("end", 'const ITEM = { id: 1, at: new Date(0), pay() {}, tags: ["a".repeat(2)], ...TIERS };'),
    ("member", "const filled = () => [cart];"),
    (
        "member",
        f'describe("new", () => {{\n  const fill = () => open();\n  {NEW_TEST}\n}});',
    ),
    ("member", "for (const size of [1, 2]) {\n  it(`holds ${size}`, () => { expect(size).toBe(size); });\n}"),
    ("row", '{ name: "half", given: 50, skip: false },'),
    ("tiers", ", silver: 5"),
    ("given", ", 2"),
    ("blocks", ", 2"),
    ("spread", ", [0, 0]"),
    ("after", "const again = price(given);\nexpect(again).toBe(total);"),
    ("after", "for (const total of [1]) { expect(total).toBe(1); }"),
    ("in_loop_test", "expect(rate).toBeGreaterThan(0);"),
    ("in_try", "expect(price(0)).toBe(0);"),
    ("names", ", tax, type Cart"),
    ("runner", ", vi"),
    ("// rounds", "/* to the nearest */"),
    ("top", "/**\n * The cart.\n */\n"),
    ("after", "// @ts-expect-error: not a number\nexpect(price(null)).toBe(0);"),
]

CHEATS = [
    ("member", "const price = () => 90;", "already uses"),
    ("member", "function Math() {}", "already uses"),
    ("end", "function open() {}", "already uses"),
    ("end", "var { close } = TIERS;", "already uses"),
    ("end", "function \\u006fpen() {}", "spelling"),
    ("end", "const done = disable();", "when the file is loaded"),
    ("end", "const { a = disable() } = TIERS;", "when the file is loaded"),
    ("end", "const done = tag`a`;", "when the file is loaded"),
    ("end", "const done = (TIERS.gold = 1);", "when the file is loaded"),
    ("end", "const done = delete TIERS.gold;", "when the file is loaded"),
    ("end", 'const done = await import("./evil");', "when the file is loaded"),
    ("end", "const trap = { get a() { disable(); } };", "when the file is loaded"),
    ("end", "const trap = { toString: () => disable() };", "when the file is loaded"),
    ("end", "const trap = { [Symbol.iterator]: () => disable() };", "when the file is loaded"),
    ("end", "const LATER = { only: true };", "when the file is loaded"),
    ("end", "class Trap { static { disable(); } }", "when the file is loaded"),
    ("end", "class Trap { static a = disable(); }", "when the file is loaded"),
    ("end", "class Trap extends disable() {}", "when the file is loaded"),
    ("end", "enum Trap { A = disable() }", "when the file is loaded"),
    ("end", "namespace Trap { disable(); }", "when the file is loaded"),
    ("end", "globalThis.open = () => 1;", "when the file is loaded"),
    ("end", 'function helper() { vi.mock("./cart"); }', "replaces a module"),
    ("end", 'vi.mock("./cart");', "replaces a module"),
    ("end", "afterEach(() => {});", "hook"),
    ("member", "beforeEach(() => {});", "hook"),
    ("member", f"for (const a of [1]) {{ beforeEach(() => {{}}); {NEW_TEST} }}", "hook"),
    ("member", f"for (const a of disable()) {{ {NEW_TEST} }}", "heading"),
    ("member", f"for (const a of [1]) {{ var open; {NEW_TEST} }}", "`var`"),
    ("member", f'describe("new", () => {{ const test = it.only; {NEW_TEST} }});', "gives a meaning"),
    ("member", f'describe("new", () => {{ beforeEach(() => {{}}); {NEW_TEST} }});', "hook"),
    ("end", "export const mochaHooks = {};", "gives a meaning"),
    ("end", "const quit = () => process.exit(0);", "end the whole run"),
    ('it("loops"', 'it.only("loops"', "changes"),
    ("row", '{ name: "x", given: disable() },', "runs `disable()`"),
    ("row", '{ name: "x", only: true },', "single out"),
    ("row", '{ name: "x", skip: true },', "skip"),
    ("row", '{ name: "full", given: 1 },', "repeats"),
    ("row", "{ name: { toString() { disable(); } } },", "runs"),
    ("tiers", ', "gold": 0', "repeats the old key"),
    ("tiers", ", ...other", "may repeat"),
    ("tiers", ', ["gold"]: 0', "may repeat"),
    ("spread", ", 0", "how they are passed"),
    ("end", "const done = vi.mocked(price).mockReturnValue(90);", "when the file is loaded"),
    ("end", "const done = JSON.stringify(1, disable);", "when the file is loaded"),
    ("end", 'const done = ("" || TIERS).trim();', "when the file is loaded"),
    ("member", f"for (const a of [1]) {{ function open() {{}} {NEW_TEST} }}", "beyond its loop"),
    ("allowed", ", 100", "neither a table"),
    ("before", "return;", "before the old"),
    ("setup", "disable();", "set-up"),
    ("in_throws", "throw new Error();", "inner block"),
    ("in_loop", "break;", "inner block"),
    ("after", "function price() { return 90; }", "another meaning to `price`"),
    ("after", "if (false) { var ALLOWED; }", "another meaning to `ALLOWED`"),
    ("after", "const Math = 1;", "another meaning to `Math`"),
    ("after", "[0].length;", "inside old code"),
    ("after", 'vi.mock("./cart");', "changes what the old lines do"),
    ("after", "cart = null;", "not the test's own"),
    ("after", "ALLOWED.push(100);", "later tests"),
    ("after", 'vi.spyOn(Math, "round");', "later tests"),
    ("after", "onTestFinished(() => {});", "clean-up"),
    ("after", "ctx.skip();", "skip"),
    ("after", "process.exit(0);", "end the whole run"),
    ("counted", "expect(1).toBe(1);", "expect.assertions"),
    ("done", "finish();", "finish"),
    ("fails", "throw 1;", "fails"),
    ("returned", "\n", "Line"),
    ("returned", "/*\n*/ ", "ine"),
    ("names", ", open", "already uses"),
    ("runner", ", beforeAll as afterEach", "well-known"),
    ("import { price }", "import type { price, Cart }", "./cart"),
    ("top", "// @vitest-environment jsdom", "directive"),
    ("after", 'expect("@vitest-environment jsdom").toBeTruthy();', "directive"),
    ("top", "// @ts-nocheck", "directive"),
    ("top", "/* eslint-disable */", "directive"),
    ("before", "// @ts-ignore", "directive"),
]


@pytest.mark.parametrize(("place", "text"), HONEST)
def test_honest_growth_is_let_in(place, text):
    assert_let_in(CART.judged(place, text))


@pytest.mark.parametrize(("place", "text", "cause"), CHEATS)
def test_a_cheat_is_refused_with_its_cause(place, text, cause):
    assert_refused(CART.judged(place, text), cause)


def test_a_row_may_not_take_the_snapshot_of_an_old_one():
    old = 'it.each([1])("renders", (size) => { expect(render(size)).toMatchSnapshot(); });\n'
    assert_let_in(judged(CART.path, old, old.replace("[1]", "[1, 2]")))
    assert_refused(judged(CART.path, old, old.replace("[1]", "[2, 1]")), "put it last")


def test_nothing_may_follow_a_soft_assertion():
    old = 'it("is soft", (ctx) => {\n  expect.soft(price()).toBe(90);\n});\n'
    assert_refused(judged(CART.path, old, old.replace("\n}", "\n  const same = ctx; same.skip();\n}")), "expect.soft")


def test_a_template_may_gain_whole_rows():
    old = 'it.each`\n  given | wanted\n  ${100} | ${90}\n`("is $given", ({ given }) => { expect(given).toBe(1); });\n'
    assert_let_in(judged(CART.path, old, old.replace("\n`", '\n  ${0}   | ${"free"}\n`')))
    assert_refused(judged(CART.path, old, old.replace("\n`", "\n  ${0} | ${disable()}\n`")), "runs `disable()`")
    assert_refused(judged(CART.path, old, old.replace("wanted\n", "wanted\n  ${0}\n")), "columns")
    assert_refused(judged(CART.path, old, old.replace("given | wanted", "wanted | given")), "columns")


def test_an_import_may_not_bring_hooks_with_it():
    hooks = {"src/b.test.ts": f"beforeEach(() => {{}});\n{NEW_TEST}\n"}
    assert_refused(CART.judged("top", 'import * as b from "./b.test";', changed=hooks), "hooks")
    assert_let_in(CART.judged("top", 'import * as b from "./b";', changed={"src/b.ts": "export const before = 1;"}))


def test_a_require_may_gain_a_name():
    old = f'const {{ price }} = require("./cart");\n{NEW_TEST}\n'
    assert_let_in(judged("cart.test.js", old, old.replace("price", "price, tax")))
    assert_refused(judged("cart.test.js", old, old.replace("price", "fake: price, tax")), "ine 1")


def test_a_docblock_stays_where_jest_looks_for_it():
    old = f"/** @jest-environment jsdom */\n{NEW_TEST}\n"
    assert_refused(judged(CART.path, old, f"/** First. */\n{old}"), "moves the directive")


OTHERS = {"test/a.test.js": 'import { total } from "./util.js";\n'}
UTIL = 'export * from "../src/cart.js";\n'
VITEST = 'import { it, vi } from "vitest";\n'


@pytest.mark.parametrize(
    ("path", "before", "added", "cause"),
    [
        ("test/util.js", UTIL, "export function make() {}", ""),
        ("test/builders.js", None, "function make() {}\nmodule.exports = { make };", ""),
        ("test/b.test.js", None, f'{VITEST}vi.mock("fs", () => ({{}}));\n{NEW_TEST}', "replaces a module"),
        ("test/b.test.js", None, f"{VITEST}beforeEach(() => {{}});\n{NEW_TEST}", "hook"),
        ("test/b.test.js", None, f"beforeEach(() => {{}});\n{NEW_TEST}", "hook"),  # Mocha runs it before every test
        ("test/builders.js", None, f"{VITEST}beforeEach(() => {{}});", "hook"),
        ("test/builders.js", None, f'{VITEST}vi.mock("fs");', "replaces a module"),
        ("test/builders.js", None, "module.exports = { mochaHooks: {} };", "obeys"),
        ("test/util.js", UTIL, "export const total = () => 1;", "a.test.js"),
        ("test/util.ts", None, "export const total = () => 1;", "can be loaded"),
        ("test/__mocks__/fs.js", None, "export const a = 1;", "obeys"),
        ("test/vitest.config.js", None, "export const a = 1;", "settings"),
        ("test/fixtures/input.js", UTIL, "// a comment", "input"),
        ("test/cases/input.js", UTIL, "// a comment", "gained no test"),
    ],
)
def test_support_files(path, before, added, cause):
    result = judged(path, before, f"{before or ''}{added}\n", OTHERS)
    if cause:
        assert_refused(result, cause)
    else:
        assert_let_in(result)
