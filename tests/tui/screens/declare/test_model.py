"""The model without an app, where a test decides when each job ends."""

import json
import subprocess
import sys

import pytest

from boundtui.errors import BoundError
from boundtui.session.repo_files import load_repo_files
from boundtui.sets.editing import parse_entry
from boundtui.sets.file import load_sets
from boundtui.sets.location import SetsLocation
from boundtui.tui.screens.declare.model.draft import Draft, draft_file, load_draft
from boundtui.tui.screens.declare.model.editor import DraftEditor
from boundtui.tui.screens.declare.model.path_sets import classify_paths
from boundtui.tui.screens.declare.model.state import DeclareModel
from tests.repos import SETS, SETS_FILE


class SteppedJobs:
    """Jobs that run only when they are told to, oldest first."""

    def __init__(self):
        self.waiting = []

    def start(self, work, done, failed=None, *, kind, **options):
        self.waiting.append((kind, work, done))

    def is_running(self, kind):
        return any(job[0] == kind for job in self.waiting)

    def finish_one(self):
        _, work, done = self.waiting.pop(0)
        done(work())

    def finish_all(self):
        while self.waiting:
            self.finish_one()


@pytest.fixture
def jobs():
    return SteppedJobs()


@pytest.fixture
def model(shop, jobs):
    shop.commit({"jobs/export.py": "from shop.cart import total\n", "cafe\u0301/menu.py": ""})
    shop.write({"debug.log": ""})
    location = SetsLocation.inside(shop.root, SETS_FILE)
    sets = load_sets(location.file)
    draft = Draft(draft_file(shop.root, location), sets, sets)
    model = DeclareModel(load_repo_files(shop.repo, location), draft, jobs, on_change=lambda _: None, key_label=str)
    model.ask_questions()
    jobs.finish_all()
    return model


def test_the_model_imports_no_textual():
    modules = "boundtui.tui.screens.declare.model.editor, boundtui.tui.screens.declare.model.sealing"
    code = f"import sys, {modules}; sys.exit('textual' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_key_waits_for_the_answers_to_the_newest_draft(model, jobs):
    editor, heard = DraftEditor(model), []
    editor.assign("shop/pricing.py", "write")
    model.with_answers(lambda answered: heard.append("cancelled by the next edit"))
    editor.assign("README.md", "write")
    model.with_answers(lambda answered: heard.append(answered.write_count))
    jobs.finish_one()
    assert (model.last_answered.write_count, model.answered, heard) == (2, None, [])
    jobs.finish_all()
    assert heard == [3]


def test_the_sets_of_the_paths_catch_up_with_edits_made_meanwhile(model, jobs):
    editor = DraftEditor(model)
    for path in ("cafe\u0301/menu.py", "debug.log", "shop/new.py", "uv.lock"):
        editor.assign(path, "write")
        jobs.finish_one()
    jobs.finish_all()
    assert model.path_sets == classify_paths(model.files, model.sets, None)
    assert model.path_sets.letters.count("W") == 5


def test_what_was_read_before_a_file_became_a_secret_is_dropped(model, jobs):
    model.neighbours.follow_cursor("shop/cart.py")
    DraftEditor(model).add_entry("secrets", parse_entry("jobs/export.py"))
    jobs.finish_all()
    assert model.neighbours.found == {} and model.neighbours.consumers == {}
    model.neighbours.follow_cursor("shop/cart.py")
    jobs.finish_all()
    assert model.neighbours.found["shop/cart.py"].consumers == ()


def test_the_stored_draft_has_the_keys_of_version_1(model):
    DraftEditor(model).empty_write_set()
    base = {"version": 1} | SETS
    assert json.loads(model.draft.file.read_text()) == {"version": 1, "base": base, "sets": base | {"write": []}}


@pytest.mark.parametrize("fields", [{"sets": [], "base": None}, {"sets": {"write": 3}, "base": None}, {"sets": SETS}])
def test_a_draft_with_wrong_fields_is_moved_aside(tmp_path, fields):
    stored = json.dumps({"version": 1} | fields)
    file = tmp_path / "draft.json"
    file.write_text(stored)
    with pytest.raises(BoundError, match="damaged, or from a newer"):
        load_draft(file)
    assert [moved.read_text() for moved in tmp_path.glob("unreadable-*")] == [stored] and not file.exists()


def test_the_next_step_closes_a_frozen_link(shop, jobs):
    shop.sh("ln -s ../shop/cart.py tests/data.py")
    location = SetsLocation.inside(shop.root, SETS_FILE)
    sets = load_sets(location.file)
    draft = Draft(draft_file(shop.root, location), sets, sets)
    model = DeclareModel(load_repo_files(shop.repo, location), draft, jobs, on_change=lambda _: None, key_label=str)
    model.ask_questions()
    jobs.finish_all()
    assert model.answered.answers.verdict == "B_FREEZE_TESTS"
    DraftEditor(model).freeze_tests(model.answered.survey)
    jobs.finish_all()
    assert (model.answered.answers.verdict, model.sets.write) == (None, ())
