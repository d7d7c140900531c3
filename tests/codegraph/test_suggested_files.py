import json
from dataclasses import replace

import pytest

from boundtui.codegraph.codebase import Codebase
from boundtui.codegraph.partners import usual_partners
from boundtui.codegraph.passages import passages_of
from boundtui.codegraph.suggest import suggest_write_set
from boundtui.codegraph.text_index import index_file
from tests.codebases import codebase
from tests.codegraph.test_neighbours import SHOP
from tests.tickets import TEAM_FILE

# No path and no name says what these do.
BODIES = {
    "a/one.py": "def go(x):\n    raise Oops('ledger overflow')",
    "a/two.ts": "export function go() { return retryBackoff * jitter }",
    "a/three.go": "package a\nfunc Go() { // the parcel is weighed twice\n}",
    "a/four.rs": "pub fn go() { let leap_year = calendar(); }",
    "a/Five.java": 'class Five { public void go() { log("umlauts vanish"); } }',
    "a/six.rb": "def go\n  refund_voucher\nend",
}


def paths(text, files=SHOP, **options):
    return [file.path for file in suggest_write_set(text, codebase(files), **options)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Apply the coupon discount once", {"shop/cart.py", "shop/coupons.py"}),
        ("`cents` rounds down", {"shop/money.py"}),
        ("See shop.export.export and Basket.tsx.", {"shop/export.py", "web/src/pages/Basket.tsx"}),
        ("FAILED tests/test_total.py::test_it", {"shop/cart.py"}),
        ("    at render (C:\\ci\\web\\src\\pages\\Basket.tsx:10:5)", {"web/src/pages/Basket.tsx"}),
        ("\tat shop.Till$1.open(Till.java:42)", {"src/main/java/shop/Till.java"}),
        ("main.main()\n\t/home/ci/app/cmd/serve/main.go:12 +0x1d", {"cmd/serve/main.go"}),
        ("thread 'main' panicked at src/git/url.rs:7:9:", {"src/git/url.rs"}),
        ('It crashes\nFile "/usr/lib/python3/dist-packages/shop/mail.py", line 9', {"shop/mail.py"}),
        ("In shop/mail.py, the report is exported twice", {"shop/mail.py"}),
    ],
)
def test_the_files_that_a_goal_points_to_come_first(text, expected):
    assert set(paths(text)[: len(expected)]) == expected


@pytest.mark.parametrize("text", ["Make it all better", "", 'zzz" OR * NEAR(qqq) \udcff \0 AND ^-'])
def test_a_goal_may_match_nothing(text):
    assert paths(text) == []


@pytest.mark.parametrize(
    ("text", "path", "word"),
    [
        ("The ledger overflows", "a/one.py", "ledger"),
        ("Retries have no backoff", "a/two.ts", "backoff"),
        ("Parcels weigh too much", "a/three.go", "parcels"),
        ("Leap years are skipped", "a/four.rs", "leap"),
        ("An umlaut is lost", "a/Five.java", "umlaut"),
        ("Refund the voucher", "a/six.rb", "voucher"),
    ],
)
def test_the_text_of_a_definition_finds_its_file(text, path, word):
    [found] = suggest_write_set(text, codebase(BODIES))
    assert found.path == path and word in found.reason and not found.is_near_certain


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("a.py", "class Cart:\n    async def total(self): ...", ["Cart", "total"]),
        ("a.ts", "export default async function total() {}\nexport const rate = 1", ["total", "rate"]),
        ("a.go", "type Cart struct{}\nfunc (c *Cart) Total() {}", ["Cart", "Total"]),
        ("a.rs", "pub struct Cart;\nimpl Cart {\n    pub(crate) fn total() {}\n}", ["Cart", "total"]),
        ("A.java", "public final class Cart {\n    public static List<Item> total() {}\n}", ["Cart", "total"]),
    ],
)
def test_definitions_are_found_without_parsing(path, text, names):
    assert [name for passage in passages_of(path, text) for name in passage.names] == names


def test_a_traceback_puts_its_innermost_own_frame_first():
    text = """Traceback (most recent call last):
      File "/ci/tests/test_export.py", line 2, in <module>
      File "/ci/shop/export.py", line 4, in export
      File "/ci/shop/money.py", line 1, in cents
      File "/ci/.venv/lib/python3.11/site-packages/shop/mail.py", line 9, in send
    """
    found = suggest_write_set(text, codebase(SHOP))
    assert [(file.path, file.reason) for file in found if "traceback" in file.reason] == [
        ("shop/money.py", "in the traceback, line 1"),
        ("shop/export.py", "in the traceback, line 4"),
    ]
    assert found[0].path == "shop/money.py"
    assert paths(text, eligible=lambda path: "money" not in path)[0] == "shop/export.py"


def test_only_a_clear_lead_with_a_name_behind_it_is_near_certain():
    def certain(text, files):
        return [file.path for file in suggest_write_set(text, codebase(files)) if file.is_near_certain]

    assert certain("`apply_discount` runs twice", SHOP) == ["shop/cart.py"]
    assert certain("`apply_discount` runs twice", SHOP | {"shop/bag.py": SHOP["shop/cart.py"]}) == []


def test_of_two_equal_matches_the_one_changed_lately_leads():
    twins = {"a.py": "ledger", "b.py": "ledger"}
    assert paths("ledger", twins) == ["a.py", "b.py"]
    assert paths("ledger", twins, history=[["b.py"]]) == ["b.py", "a.py"]


def test_the_index_reads_only_what_changed_and_outlives_damage(home):
    kept = index_file(home)

    def search(files):
        source = codebase(files).files.source
        read = []
        counting = replace(source, read=lambda wanted: read.extend(wanted) or source.read(wanted))
        return [file.path for file in suggest_write_set("ledger", Codebase(counting), index_file=kept)], read

    assert search(BODIES) == (["a/one.py"], sorted(BODIES))
    assert search(BODIES) == (["a/one.py"], [])
    assert search(BODIES | {"a/one.py": "", "a/two.ts": "ledger"}) == (["a/two.ts"], ["a/one.py", "a/two.ts"])
    kept.write_bytes(b"not a database" * 99)
    assert search(BODIES)[0] == ["a/one.py"]


def test_a_cancelled_search_keeps_the_batches_that_it_finished(home):
    files = {f"m{number:03}.py": f"x = {number}" for number in range(600)}
    totals = []

    def cancel(step, done, total):
        if step == "Indexing the source":
            totals.append(total)
            if done:
                raise KeyboardInterrupt

    source = codebase(files).files.source
    with pytest.raises(KeyboardInterrupt):
        suggest_write_set("ledger", Codebase(source, cancel), index_file=index_file(home))
    suggest_write_set("ledger", Codebase(source, cancel), index_file=index_file(home))
    assert totals == [600, 600, 100]


def test_the_command_gives_eight_files_and_no_test_secret_or_frozen_one(empty):
    hidden = {"tests/test_one.py": "ledger", "keys.py": "ledger hunter2", "gen/api.py": "ledger"}
    more = {f"b/m{number}.py": "" for number in range(4)}
    empty.commit(BODIES | hidden | more | {TEAM_FILE: {"frozen": ["gen/"], "secrets": ["keys.py"]}})
    files = json.loads(empty.run("suggest", "--goal", "The ledger overflows", "--format", "json").out)["files"]
    assert len(files) == 8 and not hidden.keys() & {file["path"] for file in files}
    assert files[0]["path"] == "a/one.py" and files[1]["reason"] == "no match"
    assert b"hunter" not in index_file(empty.root).read_bytes()
    assert empty.git("status", "--porcelain", "--ignored") == ""
    assert empty.run("suggest", "--goal", " ").code == 2


BOTH, ALONE = ["cart.py", "errors.py"], ["cart.py"]


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ([BOTH] * 7 + [ALONE] * 2, ["7 of the last 9 changes to cart.py also changed errors.py"]),
        ([BOTH] * 5 + [ALONE] * 4, []),
        ([BOTH] * 2, []),
        ([ALONE] * 10 + [BOTH] * 50, []),
        ([[*BOTH, *map(str, range(20))]] * 9, []),
    ],
)
def test_a_partner_changed_in_most_of_the_last_changes(history, expected):
    assert list(map(str, usual_partners(["cart.py"], history, lambda path: True))) == expected
