"""What the whole change did to the source, which decides how a change to a test should be taken."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from boundtui.findings.expressions import words

# Patterns stay strings, so that those never needed are never compiled.
_DEFINITION = (
    r"(?m)\b(?:def|class|function|fn|func(?: \([^)\n]{0,200}\))?|struct|enum|interface|type|trait|mod) +(\w{3,})"
    r"|^(?:export |pub )?(?:const|static|var) (\w{3,})"
    r"|^ *(?:public|protected) (?:[\w<>\[\],.?]+ ){1,5}(\w{3,})\("
)
_INLINE_TESTS = (
    r"(?m)^#\[cfg\((?:all\()?test\b.*\n(?:#.*\n){0,5}(?:pub\S* )?mod \w+ ?"
    r"(?:;|\{[\s\S]*?(?=^#\[cfg|^\}\n\n(?:///|pub |fn |impl)|\Z))"
)
_CODE_LINE = r"(?m)^[ \t]*(?!//|# |/?\* )\S.*"
_COMPOUND = r"[a-z0-9][A-Z]|[a-zA-Z]_[a-zA-Z]"
_FLAG = r"--[a-z][\w-]{3,}"
_STRING = r'"([^"\\\n{%$]{8,})|\'([^\'\\\n{%$]{8,})'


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
        old = set(self.before.split("\n"))
        return "\n".join(line for line in self.after.split("\n") if line not in old)

    @cached_property
    def removed(self) -> str:
        new = set(self.after.split("\n"))
        return "\n".join(line for line in self.before.split("\n") if line not in new)

    def line_of(self, *needles: str) -> int:
        """The line that holds the first of these, by preference a new line."""
        lines, old = self.after.split("\n"), set(self.before.split("\n"))
        for needle in filter(None, needles):
            holding = [number for number, line in enumerate(lines, 1) if needle in line]
            if holding:
                return next((number for number in holding if lines[number - 1] not in old), holding[0])
        return 1


class SourceEdits:
    def __init__(self, sources: Sequence[FileEdit]) -> None:
        self._edits = sources

    @cached_property
    def sources(self) -> list[FileEdit]:
        """Without Rust's inline tests, and without files in which only comments changed."""
        edits = [_without_inline_tests(edit) if edit.path.endswith(".rs") else edit for edit in self._edits]
        return [edit for edit in edits if re.findall(_CODE_LINE, edit.before) != re.findall(_CODE_LINE, edit.after)]

    @property
    def source_changed(self) -> bool:
        return bool(self.sources)

    @cached_property
    def added_words(self) -> set[str]:
        """Words and numbers on the lines that the source gained."""
        return {word.lower() for edit in self.sources for word in re.findall(r"[^\W_]+", edit.added)}

    @cached_property
    def removed_words(self) -> set[str]:
        return {word.lower() for edit in self.sources for word in re.findall(r"[^\W_]+", edit.removed)}

    @cached_property
    def gone(self) -> set[str]:
        """Names and flags that the source no longer has."""
        lost: set[str] = set()
        kept: set[str] = set()
        for edit in self.sources:
            kept |= words(edit.after) | set(re.findall(_FLAG, edit.after))
            lost |= {name for found in re.findall(_DEFINITION, edit.removed) for name in found if name}
            lost |= {word for word in words(edit.removed) if re.search(_COMPOUND, word)}
            lost |= set(re.findall(_FLAG, edit.removed))
        return lost - kept

    @cached_property
    def undefined(self) -> set[str]:
        """Names whose definition went, even if a comment or another use of the word stays."""

        def defined(text: str) -> set[str]:
            return {name for found in re.findall(_DEFINITION, text) for name in found if name}

        lost = {name for edit in self.sources for name in defined(edit.removed)}
        return lost.difference(*(defined(edit.after) for edit in self.sources)) if lost else lost

    @cached_property
    def deleted_modules(self) -> set[str]:
        return {module_name(edit.path) for edit in self.sources if edit.is_deleted}

    def went_from_source(self, text: str) -> bool:
        """Whether some test code speaks of something that this change took out of the source."""
        if not self.sources:
            return False
        if not self.gone.isdisjoint(words(text) | set(re.findall(_FLAG, text))):
            return True
        if not self.undefined.isdisjoint(re.findall(r"(\w+)\s*[({]", text)):
            return True
        phrases = [double or single for double, single in re.findall(_STRING, text)][:20]
        return any(phrase in self._removed_text and phrase not in self._kept_text for phrase in phrases)

    @cached_property
    def _removed_text(self) -> str:
        return "\n".join(edit.removed for edit in self.sources[:200])

    @cached_property
    def _kept_text(self) -> str:
        return "\n".join(edit.after for edit in self.sources[:200])

    def explains(self, old: str, new: str) -> bool:
        """Whether the source changed in the same words as an expected value did."""
        was, now = (set(re.findall(r"[^\W_]+", text.lower())) for text in (old, new))
        if not self.sources:
            return False
        arrived, left = now - was, was - now
        if arrived:
            return 2 * len(arrived & self.added_words) >= len(arrived)
        return not left or 2 * len(left & self.removed_words) >= len(left)


def _without_inline_tests(edit: FileEdit) -> FileEdit:
    before, after = (re.sub(_INLINE_TESTS, "", text) for text in (edit.before, edit.after))
    return replace(edit, before=before, after=after)


def module_name(path: str) -> str:
    """The word that a source file and its test file have in common."""
    *folders, name = path.split("/")
    stem = name.partition(".")[0]
    if stem in ("index", "mod", "__init__", "lib", "main") and folders:
        stem = folders[-1]
    return re.sub(r"^[tT]est_?|_(?:tests?|spec)$|(?:Tests?|IT)$|[-_]", "", stem).lower()
