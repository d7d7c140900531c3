import json
import os
import shlex

import pytest

from boundtui.codegraph.sources import codebase_on_disk
from boundtui.errors import BoundError
from boundtui.sets.file import load_sets
from boundtui.split import ticket as ticket_module
from tests.codebases import OVERSIZED, layered
from tests.repos import SETS_FILE
from tests.tickets import open_ticket, start_team


@pytest.fixture
def big(empty):
    empty.commit(layered() | {SETS_FILE: OVERSIZED})
    return empty


def parts(scratch, *flags):
    ran = scratch.run("split", "--format", "json", *flags)
    assert ran.code == 0, ran.err
    return json.loads(ran.out)["parts"]


def test_a_proposal_is_in_order_and_writes_nothing(big):
    found = parts(big)
    assert [part["name"] for part in found] == ["shop", "billing", "api"]
    assert [part["needs"] for part in found] == [[], [1], [2]]
    assert [part["tests"] for part in found] == [["tests/test_shop.py"], [], ["tests/test_api.py"]]
    assert sum(len(part["write"]) for part in found) == 19
    assert "needs 1: billing/m07.py imports m06.py" in big.run("split").out
    assert big.git("status", "--porcelain", "--ignored") == ""


def test_each_saved_part_can_be_sealed_and_reads_the_others(big):
    assert big.run("declare", "--yes").out == "C_SPLIT_TICKET\n"
    found = parts(big, "--yes")
    everything = [path for part in found for path in part["write"]]
    for number, part in enumerate(found, 1):
        assert part["sets"] == f"review/sessions/CART-150-{number}.json"
        bounds = load_sets(big.root / part["sets"]).bounds()
        assert [bounds.set_of(path) for path in everything] == [
            "write" if path in part["write"] else "read" for path in everything
        ]
        assert big.run("declare", "--yes", "--sets", part["sets"]).out == "SEALED\n"
    assert load_sets(big.root / found[0]["sets"]).scoring_tests == ("tests/test_shop.py",)


def test_a_named_scoring_test_that_reaches_nothing_is_not_lost(big):
    big.write({"tests/test_smoke.py": "", SETS_FILE: OVERSIZED | {"scoring_tests": ["tests/"]}})
    last = load_sets(big.root / parts(big, "--yes")[-1]["sets"])
    assert last.scoring_tests == ("tests/test_api.py", "tests/test_smoke.py")


def test_nothing_is_overwritten_unasked(big):
    big.write({"review/sessions/CART-150-2.json": "mine"})
    ran = big.run("split", "--yes")
    assert (ran.code, ran.out) == (2, "") and "CART-150-2.json would be overwritten" in ran.err
    assert os.listdir(big.root / "review/sessions") == ["CART-150-2.json"]
    assert big.read("review/sessions/CART-150-2.json") == "mine"


def test_the_same_split_can_be_saved_twice_and_a_shorter_one_names_the_rest(big):
    assert parts(big, "--yes") == parts(big, "--yes")
    big.write({f"review/sessions/CART-150-{number}.json": None for number in (1, 2)})
    assert (
        "earlier split, and not part of this one: review/sessions/CART-150-3.json"
        in big.run("split", "--yes", "--max", 10).err
    )


def test_a_failed_write_leaves_no_part_behind(big, monkeypatch):
    write = ticket_module.write_atomically

    def full_disk(path, data):
        if path.name.endswith("-3.json"):
            raise OSError(28, "No space left on device")
        write(path, data)

    monkeypatch.setattr(ticket_module, "write_atomically", full_disk)
    ran = big.run("split", "--yes")
    assert ran.code == 2 and "No space left" in ran.err
    assert big.git("status", "--porcelain") == ""


def test_a_linked_sessions_folder_is_refused(big, tmp_path):
    (big.root / "review/sessions").symlink_to(tmp_path)
    assert "symbolic link" in big.run("split", "--yes").err
    assert not list(tmp_path.glob("*.json"))


def test_planned_files_and_odd_names_survive(big):
    odd = ["shop/[id] é.py", "shop/line\nbreak.py", os.fsdecode(b"shop/\xff.py")]
    big.write(dict.fromkeys(odd, "") | {"api/m18.py": "import shop.new_rate"})
    big.write(
        {SETS_FILE: OVERSIZED | {"ticket": "../a b", "write": [*OVERSIZED["write"], "shop/new_rate.py", "jobs/"]}}
    )
    found = parts(big, "--yes")
    where = {path: number for number, part in enumerate(found) for path in part["write"]}
    assert where["shop/new_rate.py"] <= where["api/m18.py"]
    assert found[0]["sets"] == "review/sessions/a-b-1.json"
    for path in [*odd, "shop/new_rate.py", "jobs/nightly.py"]:
        holders = [n for n, part in enumerate(found) if load_sets(big.root / part["sets"]).bounds().is_writable(path)]
        assert holders == [where.get(path, where["jobs"])]
    assert all(line.isprintable() for line in big.run("split").out.splitlines())


def test_a_cycle_over_the_cap_is_reported_with_its_files(big):
    big.write({"shop/m00.py": "import billing.m09"})
    ran = big.run("split", "--format", "json")
    (cycle,) = json.loads(ran.out)["cycles"]
    assert (len(cycle["files"]), len(cycle["cut"])) == (10, 1)
    assert all(path in ran.err for path in cycle["files"])


def test_question_2_comes_first(big):
    big.write({SETS_FILE: OVERSIZED | {"frozen": []}})
    assert big.run("split", "--yes")[:2] == (1, "B_FREEZE_TESTS\n")
    assert not (big.root / "review/sessions").exists()
    flags = shlex.split(big.run("split").err.partition(": add ")[2])
    assert flags and big.run("split", *flags).code == 0


def test_a_ticket_within_its_cap_is_left_alone(shop):
    ran = shop.run("split", "--yes")
    assert ran.code == 0 and "nothing to split" in ran.err
    assert shop.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("files", "flags", "said"),
    [
        ({SETS_FILE: None}, [], "no ticket to split"),
        ({SETS_FILE: OVERSIZED | {"write": ["*.zig"]}}, [], "holds no file"),
        ({}, ["--max", "0"], "1 or more"),
        ({}, ["--verify"], "with --base REV and --yes"),
        ({}, ["--base", "HEAD", "--yes", "--verify"], "declare no checks"),
        ({}, ["--base", "HEAD"], "Nothing changed"),
    ],
)
def test_bad_input(big, files, flags, said):
    big.write(files)
    ran = big.run("split", *flags)
    assert (ran.code, ran.out) == (2, "") and said in ran.err


def test_secrets_and_links_are_never_read(big, home, tmp_path):
    (tmp_path / "outside.py").write_text("import shop.m00\nOUTSIDE_WORD = 1\n")
    (big.root / "link.py").symlink_to(tmp_path / "outside.py")
    (big.root / "linked").symlink_to(tmp_path)
    big.commit({"keys.py": "import shop.m00\nSECRET_WORD = 1\n"})
    paths = ["keys.py", "link.py", "linked/outside.py", *layered()]
    base = codebase_on_disk(big.repo, paths, lambda path: path == "keys.py")
    assert [use.user for use in base.consumers(["shop/m00.py"])] == ["shop/m01.py", "tests/test_shop.py"]
    assert base.uses(paths[:3]) == []
    assert "keys.py" not in base.files.source.search(["SECRET_WORD"], [".py"], False)
    kept = base.files.cache.path.read_bytes()
    assert b"f1" in kept and b"_WORD" not in kept


def test_too_many_files_are_refused(big, monkeypatch):
    monkeypatch.setattr("boundtui.split.prepare.MOST_FILES", 18)
    ticket = ticket_module.OversizedTicket(big.repo, load_sets(big.root / SETS_FILE), sorted(layered()))
    with pytest.raises(BoundError, match="the limit is 18"):
        ticket.propose()


def test_the_brief_names_the_consumers_and_a_run_only_those_in_its_workspace(big):
    big.write({SETS_FILE: OVERSIZED | {"write": ["shop/m06.py"]}})
    said = "shop/m06.py is used by billing/m07.py"
    assert said in big.run("brief").out
    assert "billing/m07.py" not in big.run("run", "--", "cat").err
    big.write({SETS_FILE: OVERSIZED | {"write": ["shop/m06.py"], "read": ["billing/"]}})
    assert said in big.seal().run("run", "--", "cat").err


def test_a_part_is_briefed_on_the_others(big):
    middle = parts(big, "--yes")[1]
    brief = big.run("brief", "--sets", middle["sets"]).out
    assert middle["brief"] in brief
    own, earlier, later = middle["brief"].split("\n\n")[1:]
    assert all(path in own for path in middle["write"])
    assert earlier.startswith("Earlier parts provide") and "shop/m06.py (this part uses f6)" in earlier
    assert later.startswith("Leave these") and "api/m13.py (it uses this part's f12)" in later


def test_parts_are_signed_onto_branches_all_or_none(big, home):
    start_team(big, home)
    big.git("branch", "agent/big-3")
    refused = big.run("split", "--branch", "agent/big", "--yes")
    assert refused.code == 2 and big.git("branch", "--list", "agent/*").split() == ["agent/big-3"]
    big.git("branch", "-D", "agent/big-3")
    assert "Nothing was signed" in big.run("split", "--branch", "agent/big").err

    second = parts(big, "--branch", "agent/big", "--yes")[1]
    assert big.git("status", "--porcelain") == ""
    big.git("switch", "-q", second["branch"])
    big.commit({second["write"][0]: "changed = True\n"})
    assert big.run("check", "--ticket", "CART-150-2").out == "D_BOUND_OK\n"


def test_a_file_that_is_only_named_like_a_test_is_never_made_to_score(big):
    big.commit({"shop/tests.py": "from shop import m00\n\n\ndef run_server():\n    return m00\n"})
    big.write({SETS_FILE: OVERSIZED | {"write": ["shop/m*.py", "billing/", "api/"]}})
    first = parts(big, "--yes")[0]
    assert load_sets(big.root / first["sets"]).scoring_tests == ("tests/test_shop.py",)
    ran = big.run("declare", "--new", "--write", "shop/m00.py", "--score-neighbours", "--yes")
    assert ran.code == 0, ran.err
    assert "shop/tests.py" not in load_sets(big.root / SETS_FILE).scoring_tests


def test_folders_that_end_alike_are_told_apart(empty):
    files = {"src/server/auth/a.py": "", "tests/server/auth/b.json": "", "tests/test_a.py": ""}
    empty.commit(files | {SETS_FILE: {"write": list(files)[:2], "frozen": ["tests/test_a.py"], "scoring_tests": []}})
    assert parts(empty)[0]["reason"].startswith("In src/server/auth/, tests/server/auth/;")


def test_the_flags_that_declare_refused_are_enough_to_split(empty, home):
    start_team(empty, home)
    empty.commit(layered() | {SETS_FILE: {"ticket": "OLD-1", "write": ["README.md"]}})
    flags = ["--ticket", "T-1", "--goal", "Bill once", "--write", "shop/m*.py", "billing/", "api/"]
    refused = empty.run("declare", *flags, "--branch", "agent/t", "--yes")
    assert refused.out == "C_SPLIT_TICKET\n" and "`split` in place of `declare`" in refused.err
    found = parts(empty, *flags, "--branch", "agent/t", "--yes")
    assert [part["branch"] for part in found] == ["agent/t-1", "agent/t-2", "agent/t-3"]
    assert not any("README.md" in part["write"] for part in found)
    assert empty.review(head="agent/t-2").ticket == "T-1-2"
    assert "WARNING: T-1 kept OLD-1's write set (README.md)" in empty.run("split", *flags).err
    assert empty.run("split", *flags, "--base", "main").code == 2
    assert empty.git("status", "--porcelain") == ""


def test_another_parts_planned_file_is_not_taken_for_a_misspelling(big):
    big.write({SETS_FILE: OVERSIZED | {"write": [*OVERSIZED["write"], "api/m19.py"], "read": ["api/"]}})
    assert "before its users: api/m19.py" in big.run("split").err
    for part in parts(big, "--yes"):
        ran = big.run("declare", "--yes", "--sets", part["sets"])
        assert ran.code == 0 and "matches nothing" not in ran.err


def test_signing_parts_warns_of_other_tickets_and_not_of_its_own_parts(big, home):
    start_team(big, home)
    assert "WARNING" not in big.run("split", "--branch", "agent/big").err
    open_ticket(big, ticket="OTHER-1", write=["shop/m00.py"])
    big.git("switch", "-q", "main")
    for flags in ([], ["--yes"]):
        told = big.run("split", "--branch", "agent/big", *flags).err
        assert "OTHER-1 may also write shop/m00.py" in told and told.count("WARNING") == 1
