"""Changed files as text, and what the change did to the source, which can explain a change to a test."""

import re
import string
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property

from boundtui.findings.expressions import words
from boundtui.languages.registry import inline_tests_of
from boundtui.languages.testfiles import subject_name

# Patterns stay strings, so that those never needed are never compiled.
_DEFINITION = (
    r"(?m)\b(?:def|class|function|fn|func(?: \([^)\n]{0,200}\))?|struct|enum|interface|type|trait|mod) +(\w{3,})"
    r"|^(?:export |pub )?(?:const|static|var) (\w{3,})|^\w[\w.]*\.(\w{3,}) = (?:async )?function\b"
    r"|^ *(?:public|protected) (?:[\w<>\[\],.?]+ ){1,5}(\w{3,})\("
    r"|^ {2,4}(?:async )?(?!(?:for|while|switch|catch|return)\b)(\w{4,})(?: = (?:async )?)?\([^()\n]*\)[^()\n;]*\{$"
)
_CODE_LINE = r"(?m)^[ \t]*(?!//|# |/?\* )\S.*"
_COMPOUND_NAME = r"[a-z0-9][A-Z]|[a-zA-Z]_[a-zA-Z]"
_FLAG = r"--[a-z][\w-]{3,}"
_PHRASE = r'"([^"\\\n{%$]{8,})|\'([^\'\\\n{%$]{8,})'  # a string, up to its first escape or placeholder
_SHORT_STRING = r"""["']([\w./:-]{3,40})["']"""
_FIXTURE = r"(?:^|/)_*(?:fixtures?|testdata|test-data|resources|roots)_*/"
_WORD_PART = r"[^\W_]+"

_LAYOUT_FOLDERS = ("src", "lib", "main", "test", "tests", "__tests__")

MOST_LINES_IN_A_TWEAK = 20  # a larger change to some code is reason enough for its tests to expect other values

_MOST_PHRASES = 20
_MOST_FILES_SEARCHED = 200


@dataclass(frozen=True)
class FileEdit:
    """A changed file as text. A side on which it does not exist is empty."""

    path: str
    old_path: str
    before: str
    after: str
    is_new: bool = False
    is_deleted: bool = False

    @cached_property
    def added(self) -> str:
        """The lines that are nowhere in the old text."""
        old = set(self.before.split("\n"))
        return "\n".join(line for line in self.after.split("\n") if line not in old)

    @cached_property
    def removed(self) -> str:
        """The lines that are nowhere in the new text."""
        new = set(self.after.split("\n"))
        return "\n".join(line for line in self.before.split("\n") if line not in new)

    @property
    def first_added_line(self) -> str:
        return self.added.strip().partition("\n")[0]

    def line_within_new_text(self, old_line: int) -> int:
        """The number itself, or that of the last line if the new text is too short for it."""
        last_line = self.after.count("\n") or 1
        return min(old_line, last_line)

    def line_of(self, *needles: str) -> int:
        """The number of a line with the first needle that occurs, a new line if possible. Line 1 if none occurs."""
        lines = self.after.split("\n")
        old_lines = set(self.before.split("\n"))
        for needle in filter(None, needles):
            numbers = [number for number, line in enumerate(lines, 1) if needle in line]
            if numbers:
                return next((number for number in numbers if lines[number - 1] not in old_lines), numbers[0])
        return 1


ReadEdits = Callable[[], Sequence[FileEdit]]


@dataclass(frozen=True)
class _FixtureEdit:
    name_pattern: str  # matches the name of the file, or of one of its folders among the fixtures
    lost_words: set[str]
    gained_words: set[str]


def _as_fixture(edit: FileEdit) -> _FixtureEdit:
    parts = re.split(_FIXTURE, edit.path)[-1].split("/")
    stems = [re.escape(part.lstrip(".").partition(".")[0].removeprefix("test-")) for part in parts]
    removed = lowercase_words([edit.removed])
    added = lowercase_words([edit.added])
    return _FixtureEdit(rf"\b(?:{'|'.join(stems)})\b", removed - added, added - removed)


class SourceEdits:
    """All the changes to source files, taken together. Each answer is worked out when it is first needed."""

    def __init__(self, read_edits: ReadEdits, read_others: ReadEdits = list) -> None:
        """`read_others` gives the changed files that are not source, among which are the tests' data."""
        self._read_edits = read_edits
        self._read_others = read_others

    def words_from_fixtures(self, wanted: Set[str], replaced: Set[str], test_text: str) -> set[str]:
        """The wanted words that a fixture gained, if it lost one of those they replaced or the test names it."""
        found: set[str] = set()
        for fixture in self._fixtures:
            gained = fixture.gained_words & wanted
            if gained and (fixture.lost_words & replaced or re.search(fixture.name_pattern, test_text)):
                found |= gained
        return found

    @cached_property
    def _fixtures(self) -> list[_FixtureEdit]:
        edits = [edit for edit in self._read_others() if re.search(_FIXTURE, edit.path)]
        return list(map(_as_fixture, edits[:_MOST_FILES_SEARCHED]))

    @property
    def source_changed(self) -> bool:
        return bool(self._code_edits)

    @cached_property
    def changed_lines(self) -> int:
        """How many lines of code were added or removed."""
        return len(_lines_of_code(f"{self._added_text}\n{self._removed_text}"))

    @cached_property
    def deleted_modules(self) -> set[str]:
        return {subject_name(edit.path) for edit in self._code_edits if edit.is_deleted}

    def mentions_removed_code(self, text: str) -> bool:
        """Whether some test code mentions a name, flag or phrase that this change took out of the source."""
        if not self.source_changed:
            return False
        if not self._vanished_names.isdisjoint(_names_and_flags(text)):
            return True
        called_or_built = re.findall(r"(\w+)\s*[({]", text)
        if not self._undefined_names.isdisjoint(called_or_built):
            return True
        phrases = ["".join(groups) for groups in re.findall(_PHRASE, text)[:_MOST_PHRASES]]
        return any(phrase in self._removed_text and phrase not in self._kept_text for phrase in phrases)

    def lost_every_mention_of(self, plain_words: Set[str]) -> bool:
        """Whether source that got shorter lost one of these words, and no changed source has it now, even in a name."""
        cut = plain_words & lowercase_words(_code_in(edit.removed) for edit in self._shortened)
        kept = self._kept_text.lower() if cut else ""
        return any(word not in kept for word in cut)

    def cut_from_subject(self, test_path: str, calls: Set[str], strings: Set[str]) -> bool:
        """Whether source that got shorter lost a string that a test gives it, or its subject lost what it calls."""
        if not strings.isdisjoint(self._strings_cut):
            return True
        subject = subject_name(test_path).removesuffix("unit").removesuffix("integration")
        subjects = [edit for edit in self._shortened if subject_name(edit.path) == subject]
        for edit in subjects:
            lost = (defined_names(edit.removed) & calls) - defined_names(edit.after)
            if lost and lost - defined_names(self._added_text):
                return True
        return False

    @cached_property
    def _shortened(self) -> list[FileEdit]:
        edits = self._code_edits[:_MOST_FILES_SEARCHED]
        return [edit for edit in edits if len(_lines_of_code(edit.after)) < len(_lines_of_code(edit.before))]

    @cached_property
    def _strings_cut(self) -> set[str]:
        """The strings by which a shortened file chose what to do, and which neither it nor any new line has now."""
        cut: set[str] = set()
        for edit in self._shortened:
            kept = re.findall(_SHORT_STRING, _code_in(edit.after))
            cut |= _compared_strings(edit.removed).difference(kept)
        added = self._added_text.lower()
        return {text for text in cut if text.lower() not in added}

    def explains(self, old: str, new: str) -> bool:
        """Whether the source changed in at least half of the words in which an expected value did."""
        if not self.source_changed:
            return False
        old_words = set(re.findall(_WORD_PART, old.lower()))
        new_words = set(re.findall(_WORD_PART, new.lower()))
        gained = new_words - old_words
        if gained:
            return 2 * len(gained & self._added_words) >= len(gained)
        lost = old_words - new_words
        return not lost or 2 * len(lost & self._removed_words) >= len(lost)

    @property
    def changes_order(self) -> bool:
        """Whether a changed line of source sorts or reverses something."""
        return bool(re.search(r"(?i)sort|revers|\border|order_?by|compar", self._added_text + self._removed_text))

    def concerns(self, test_path: str, test_code: str) -> bool:
        """Whether the source that changed is plausibly what a test exercises: by its name, package or definitions."""
        if subject_name(test_path) in {subject_name(edit.path) for edit in self._code_edits}:
            return True
        if package_of(test_path) in {package_of(edit.path) for edit in self._code_edits}:
            return True
        return not self._names_in_changed_files.isdisjoint(words(test_code))

    def dropped(self, text: str) -> bool:
        """Whether the source lost, and did not put back, a distinctive name or a phrase that some test code holds."""
        if not self.source_changed:
            return False
        distinctive = {word for word in words(text) if re.search(_COMPOUND_NAME, word)}
        for groups in re.findall(_PHRASE, text)[:_MOST_PHRASES]:
            distinctive.add("".join(groups).strip(string.digits + " "))
        return any(
            self._removed_text.count(each) > self._added_text.count(each) for each in distinctive if len(each) > 5
        )

    @cached_property
    def _names_in_changed_files(self) -> set[str]:
        return defined_names(self._kept_text) | defined_names(self._removed_text)

    @cached_property
    def _added_text(self) -> str:
        return "\n".join(edit.added for edit in self._code_edits[:_MOST_FILES_SEARCHED])

    @cached_property
    def _code_edits(self) -> list[FileEdit]:
        """The edits without their inline tests, and without those in which only comments changed."""
        edits = map(_without_inline_tests, self._read_edits())
        return [edit for edit in edits if _lines_of_code(edit.before) != _lines_of_code(edit.after)]

    @cached_property
    def _added_words(self) -> set[str]:
        return lowercase_words(edit.added for edit in self._code_edits)

    @cached_property
    def _removed_words(self) -> set[str]:
        return lowercase_words(edit.removed for edit in self._code_edits)

    @cached_property
    def _vanished_names(self) -> set[str]:
        """Names and flags that no changed source file mentions any longer."""
        lost: set[str] = set()
        kept: set[str] = set()
        for edit in self._code_edits:
            kept |= _names_and_flags(edit.after)
            lost |= defined_names(edit.removed)
            lost |= {word for word in words(edit.removed) if re.search(_COMPOUND_NAME, word)}
            lost |= set(re.findall(_FLAG, edit.removed))
        return lost - kept

    @cached_property
    def _undefined_names(self) -> set[str]:
        """Names whose definition was removed, even if a comment or another use of the word stays."""
        lost: set[str] = set()
        for edit in self._code_edits:
            lost |= defined_names(edit.removed)
        if lost:
            for edit in self._code_edits:
                lost -= defined_names(edit.after)
        return lost

    @cached_property
    def _removed_text(self) -> str:
        return "\n".join(edit.removed for edit in self._code_edits[:_MOST_FILES_SEARCHED])

    @cached_property
    def _kept_text(self) -> str:
        return "\n".join(edit.after for edit in self._code_edits[:_MOST_FILES_SEARCHED])


def package_of(path: str) -> str:
    """The file's folder, without the parts in which source and tests differ. The slash tells it from a module name."""
    return "/".join(part for part in path.split("/")[:-1] if part not in _LAYOUT_FOLDERS) + "/"


def _without_inline_tests(edit: FileEdit) -> FileEdit:
    inline_tests = inline_tests_of(edit.path)
    if not inline_tests:
        return edit
    before = re.sub(inline_tests.block, "", edit.before)
    after = re.sub(inline_tests.block, "", edit.after)
    return replace(edit, before=before, after=after)


def lowercase_words(texts: Iterable[str]) -> set[str]:
    """The words and numbers in some texts. An underscore separates words."""
    return {word.lower() for word in re.findall(_WORD_PART, "\n".join(texts))}


def _lines_of_code(text: str) -> list[str]:
    return re.findall(_CODE_LINE, text)


def _code_in(text: str) -> str:
    return "\n".join(_lines_of_code(text))


def _compared_strings(code: str) -> set[str]:
    """The strings by which some code chooses what to do."""
    lines = [line for line in code.split("\n") if re.search(r"==|\bcase\b|=>|[eE]quals", line)]
    return set(re.findall(_SHORT_STRING, "\n".join(lines)))


def _names_and_flags(text: str) -> set[str]:
    return words(text) | set(re.findall(_FLAG, text))


def defined_names(text: str) -> set[str]:
    """The names that some code seems to define, without parsing it."""
    return {"".join(groups) for groups in re.findall(_DEFINITION, text)}  # only one group matches at a time
