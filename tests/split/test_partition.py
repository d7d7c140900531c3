import math
from itertools import product

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boundtui.codegraph.links import CHANGED, IMPORT, NEW, TIE, CodeBefore, Link, links_among
from boundtui.errors import BoundError
from boundtui.split.plan import SplitFacts, propose
from tests.codebases import codebase


def need(then, first, order=IMPORT, kind="import"):
    return Link(then, first, kind, order, 3.0, f"imports {first}", f"imported by {then}")


def plan_of(files, cap, before=None, renamed=None, commits=(), paths=None):
    code_before = CodeBefore(codebase(before), renamed or {}) if before else None
    paths = paths or sorted({*files, *(before or ())} - set((renamed or {}).values()))
    return propose(paths, SplitFacts(cap, links_among(paths, codebase(files), commits, code_before)))


def groups(plan):
    return [list(part.files) for part in plan.parts]


@st.composite
def problems(draw, most=24):
    paths = [f"d{n % 3}/f{n}.py" for n in range(draw(st.integers(1, most)))]
    any_path = st.sampled_from(paths)
    kinds = st.sampled_from(["import", "import", "symbol", "test", "lock", "history", "place"])
    links = draw(st.lists(st.builds(need, any_path, any_path, st.integers(TIE, NEW), kinds), max_size=2 * len(paths)))
    uncounted = draw(st.frozensets(any_path, max_size=3))
    return paths, SplitFacts(draw(st.integers(1, 8)), [link for link in links if link.then != link.first], uncounted)


@settings(max_examples=150)
@given(problems())
def test_each_file_is_in_one_part_and_the_cap_and_the_order_hold(problem):
    paths, facts = problem
    plan = propose(paths, facts)
    assert sorted(path for part in plan.parts for path in part.files) == sorted(paths)
    assert all(part.files and len(set(part.files) - facts.uncounted) <= facts.cap for part in plan.parts)
    assert len({part.name for part in plan.parts}) == len(plan.parts)
    needs = nx.DiGraph((link.then, link.first) for link in facts.links if link.is_need)
    large = [files for files in nx.strongly_connected_components(needs) if len(files - facts.uncounted) > facts.cap]
    assert sorted(map(sorted, large)) == sorted(sorted(cycle.files) for cycle in plan.cycles)
    for then, first in needs.edges:
        assert plan.part_of[first] <= plan.part_of[then] or any({then, first} <= files for files in large)


@settings(max_examples=30)
@given(problems(12), st.randoms(use_true_random=False))
def test_moves_keep_every_file_and_never_hide_a_broken_order(problem, chance):
    paths, facts = problem
    plan = propose(paths, facts).with_new_part(0)
    for _ in range(5):
        plan = plan.moved(chance.choice(paths), chance.randrange(len(plan.parts)))
        assert sorted(path for part in plan.parts for path in part.files) == sorted(paths)
        assert len({part.name for part in plan.parts}) == len(plan.parts)
        late = [link for link in facts.links if link.is_need and plan.part_of[link.first] > plan.part_of[link.then]]
        assert bool(plan.warnings()) == any(not plan.in_cycle(link) for link in late)


@pytest.mark.parametrize(("files", "cap"), list(product([1, 8, 9, 19, 50], [1, 3, 8])))
def test_a_chain_takes_the_least_number_of_parts(files, cap):
    paths = [f"m{n:02}.py" for n in range(files)]
    plan = propose(paths, SplitFacts(cap, [need(paths[n], paths[n + 1]) for n in range(files - 1)]))
    assert len(plan.parts) == math.ceil(files / cap)


def test_groups_are_packed_without_a_spare_part():
    sizes = [3, 3, 2, 2, 2, 2, 4, 3, 3]  # filling in order, or largest first, needs a fourth part
    rings = [[f"g{group}_{n}.py" for n in range(size)] for group, size in enumerate(sizes)]
    links = [need(ring[n - 1], ring[n]) for ring in rings for n in range(len(ring))]
    assert len(propose([path for ring in rings for path in ring], SplitFacts(8, links)).parts) == 3


def test_features_stay_whole_across_folders():
    files = {}
    for feature in ("cart", "mail", "tax"):
        files[f"model/{feature}.py"] = "import base"
        files[f"api/{feature}_view.py"] = f"import model.{feature}"
        files[f"tests/test_{feature}.py"] = f"import model.{feature}"
    plan = plan_of(files | {"base.py": ""}, 4)
    assert len(plan.parts) == 3
    for feature in ("cart", "mail", "tax"):
        assert len({index for path, index in plan.part_of.items() if feature in path}) == 1
    assert plan.why("tests/test_tax.py") == "tests tax.py"


def test_a_manifest_keeps_its_lock_and_comes_before_its_code():
    files = {"web/package.json": "{}", "pnpm-lock.yaml": "", "web/a.ts": "", "web/b.ts": ""}
    assert groups(plan_of(files, 2)) == [["pnpm-lock.yaml", "web/package.json"], ["web/a.ts", "web/b.ts"]]


def test_other_languages_go_by_history_and_say_so():
    plan = plan_of(dict.fromkeys(["a.rb", "b.rb", "c.rb", "d.rb"], ""), 2, commits=[["a.rb", "c.rb"]] * 3)
    assert sorted(groups(plan)) == [["a.rb", "c.rb"], ["b.rb", "d.rb"]]
    assert plan.why("a.rb") == "changed with c.rb in 3 commits"
    assert plan.facts.notes == ("Imports are not read in .rb files: 4 files placed by history and folder.",)


def test_a_large_cycle_is_reported_and_cut_at_its_weakest_import():
    paths = list("abcde")
    orders = [NEW, CHANGED, IMPORT, NEW, CHANGED]
    links = [need(paths[n], paths[(n + 1) % 5], order) for n, order in enumerate(orders)]
    plan = propose(paths, SplitFacts(3, links, finished=True))
    assert [cycle.files for cycle in plan.cycles] == [tuple(paths)]
    assert [(link.then, link.first) for link in plan.backward_needs] == [("c", "d")]
    assert "cut at 1 import; none of them takes a new or changed name" in plan.cycle_report(plan.cycles[0])


def test_a_deletion_follows_its_last_user():
    before = {"a_old.py": "def f(): ...", "y.py": "import a_old", "z.py": "from a_old import f"}
    assert groups(plan_of({"y.py": "", "z.py": "pass"}, 1, before))[-1] == ["a_old.py"]


def test_a_method_comes_before_a_caller_that_never_imports_it():
    before = {"a.py": "def run(cart): ...", "z.py": "class Cart: ..."}
    after = {"a.py": "def run(cart): cart.apply_coupon()", "z.py": "class Cart:\n  def apply_coupon(self): ..."}
    assert groups(plan_of(after, 1, before)) == [["z.py"], ["a.py"]]


def test_a_move_reorders_the_parts_or_warns():
    plan = propose(list("abcd"), SplitFacts(2, [need("b", "a"), need("d", "c")]))
    assert groups(plan) == [["a", "b"], ["c", "d"]]
    plan = plan.moved("a", 1)
    assert (groups(plan), plan.excess(0), plan.warnings()) == ([["a", "c", "d"], ["b"]], 1, [])
    assert plan.moved("c", 1).warnings() == ["Part 1 needs the later part 2: d imports c."]


def test_leaks_are_set_apart_and_stay_there():
    plan = propose(list("abcd"), SplitFacts(1, [need("a", "d")]), leaks={"c", "d"})
    assert (plan.parts[-1].files, plan.parts[-1].leak, plan.excess(2)) == (("c", "d"), True, 0)
    assert "needs a leak: a imports d" in plan.warnings()[0]
    for edit in (lambda: plan.moved("c", 0), lambda: plan.moved("a", 2), lambda: plan.with_name(2, "fine")):
        with pytest.raises(BoundError):
            edit()
