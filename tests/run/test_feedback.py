import shlex
from pathlib import Path

from boundtui.session.queue.tickets import save_picked_ticket
from boundtui.session.reviewing.editing import add_note, decide, dismiss_finding, resolve_note
from boundtui.session.reviewing.record import Note, finding_key
from boundtui.session.reviewing.rounds import standing_of
from boundtui.verdict.findings import with_findings
from tests.repos import CHEAT, FILES, FIX, SETS, SETS_FILE, TEST
from tests.sign_offs import add_signer, sign, start_branch
from tests.tickets import open_ticket, start_team
from tests.trials import GREP, declared, run, verify

WRONG = "def total():\n    return 85  # ```\n"
NOTE = Note("Not 85:\nsee the ticket", "shop/cart.py", 2, 2, quote=("    return 85  # ```",))


def test_feedback_holds_only_what_the_agent_must_act_on(shop):
    declared(shop, f"echo too low; {GREP}").seal()
    assert shop.run("feedback")[:2] == (0, "")
    shop.write({"shop/cart.py": WRONG, "tests/test_cart.py": CHEAT})
    settled = Note("Settled already")
    for note in (NOTE, settled):
        add_note(shop.review(), note)
    resolve_note(shop.review(), settled, True)
    decide(shop.review(), "sent_back", "Fix the code, not the test")
    verify(shop)
    prompt = shop.run("feedback").out
    assert "## Why it was sent back\n\nFix the code, not the test\n" in prompt
    assert "### shop/cart.py:2\n\n````\n    return 85  # ```\n````\n\nNot 85:\nsee the ticket\n" in prompt
    assert "- tests/test_cart.py (modified): " in prompt and "- tests/test_cart.py:5 (high): " in prompt
    assert "\ntoo low\n" in prompt and "Settled" not in prompt
    review = with_findings(shop.review())
    dismiss_finding(review, finding_key(review.findings[0], review.changes[0]), True)
    shop.write({"shop/cart.py": "\n" + WRONG})
    prompt = shop.run("feedback").out
    assert "shop/cart.py:3\n" in prompt and "\ntoo low\n" not in prompt and "sent back" not in prompt
    assert "(high)" not in prompt


def test_a_signed_off_leak_is_settled(shop, home):
    add_signer(shop, home)
    start_branch(shop, {"tests/test_cart.py": CHEAT, "README.md": "Mine\n"})
    assert sign(shop, "tests/test_cart.py").code == 0
    prompt = shop.run("feedback", "--base", "main", "--head", "fix", "--sets", SETS_FILE).out
    assert "README.md" in prompt and "test_cart" not in prompt


def test_feedback_is_for_the_ticket_that_the_reviewer_picked(empty):
    empty.commit(FILES | {f"review/sessions/{name}.json": SETS | {"ticket": name} for name in ("A-1", "B-2")})
    start_branch(empty, {"README.md": "Mine\n"})
    assert empty.run("feedback", "--head", "fix").code == 2
    save_picked_ticket(empty.repo, "refs/heads/fix", "review/sessions/B-2.json")
    assert empty.run("feedback", "--head", "fix").out.startswith("# Feedback on your change: B-2\n")


def test_a_next_round_goes_on_from_the_branch_without_its_leaks(shop):
    declared(shop)
    start_branch(shop, {"shop/cart.py": WRONG, "tests/test_cart.py": CHEAT, "README.md": "Private\n"})
    shop.git("switch", "-q", "main")
    first = shop.git("rev-parse", "fix")
    add_note(shop.review(base="main", head="fix"), NOTE)
    add_note(shop.review(base="main", head="fix"), Note("Why?", "README.md", 1, 1, quote=("Private",)))

    report = run(shop, "sed -i.bak s/85/90/ shop/cart.py; rm shop/cart.py.bak", "--from", "fix")
    prompt = Path(report["transcript"]).read_text()
    assert "see the ticket" in prompt and "were undone" in prompt and "Private" not in prompt
    assert (report["outcome"], shop.git("rev-parse", "fix")) == ("DELIVERED", first)
    assert shop.git("rev-parse", f"{report['branch']}~2") == first
    assert shop.git("diff", "--name-only", "main", report["branch"]) == "shop/cart.py"
    standing = standing_of(shop.review(base="main", head=report["branch"]))
    assert (standing.round, len(standing.open_notes)) == (2, 2)

    again = run(shop, "echo '# more' >> tests/test_cart.py", "--from", report["branch"])
    assert (again["verdict"], again["base"]) == ("D_LEAK", report["base"])
    assert shop.git("show", f"{again['branch']}:tests/test_cart.py") == TEST + "# more"


def test_a_next_round_keeps_its_signed_ticket_and_needs_something_to_act_on(empty, home):
    start_team(empty, home, checks={"tests": GREP})
    open_ticket(empty)
    empty.commit({"shop/cart.py": FIX})
    empty.git("switch", "-q", "main")
    refused = empty.run("run", "--from", "fix", "--", "true")
    assert refused.code == 2 and "no open note" in refused.err
    add_note(empty.review(base="main", head="fix"), Note("Say why"))
    report = run(empty, "echo '# why' >> shop/cart.py", "--from", "fix")
    assert report["outcome"] == "DELIVERED"
    assert empty.run("check", *shlex.split(report["review"])[2:]).out == "D_BOUND_OK\n"
