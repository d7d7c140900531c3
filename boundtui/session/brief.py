"""The bounds as a prompt for the agent."""

from collections.abc import Mapping, Sequence

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.sets.file import load_sets
from boundtui.sets.location import locate_sets_file, sets_file_on_disk
from boundtui.sets.model import Sets
from boundtui.text import some, visible, visible_lines
from boundtui.verdict.review import TrustedSets
from boundtui.verdict.seal import load_seal
from boundtui.verdict.trusted_sets import sealed_sets


def sets_for_agent(repo: Repo, given: str | None) -> TrustedSets:
    """Before generation: the open session's sets, or else the file as it is on disk."""
    seal = load_seal(repo.root)
    named = None if given is None else locate_sets_file(repo.root, given)
    if seal and (named is None or (named.repo_path and named.repo_path == seal.sets_path)):
        return sealed_sets(seal)
    place = sets_file_on_disk(repo.root, given)
    if not place.file.exists():
        raise NothingDeclared(f"There is no {place}.", "Declare the sets with `boundtui declare`.")
    return TrustedSets(load_sets(place.file), str(place), place.repo_path)


class NothingDeclared(BoundError):
    pass


def brief(sets: Sets, consumers: Mapping[str, Sequence[str]] | None = None) -> str:
    """`consumers` names, for a writable file, the files that use it."""
    bounds = sets.bounds()
    heading = ": ".join(filter(None, (visible(sets.ticket), visible_lines(sets.goal))))
    parts = [f"# {heading}"] if heading else []

    def section(title: str, items: Sequence[str]) -> None:
        if items:
            lines = (f"- except {item[1:]}" if item.startswith("!") else f"- {item}" for item in map(visible, items))
            parts.append("\n".join([title, *lines]))

    section(f"You may change only these, and at most {sets.max_write_files} files in all:", sets.write or ["nothing"])
    section("You may also change these, which do not count:", sets.companions)
    section("These are frozen. Read them, but never change, move or delete them:", sets.frozen)
    section(
        "In these frozen paths you may add whole test cases with new names, and the imports that they need. "
        "Every existing line must stay, and nothing else may be added:",
        sets.new_tests,
    )
    section("You may read these, but not change them:", sets.read)
    section("These tests score your change. Make them pass by fixing the code:", sets.scoring_tests or ())
    users = {path: [user for user in found if not bounds.is_secret(user)] for path, found in (consumers or {}).items()}
    section(
        "Other files depend on what you change, and must keep working:",
        [f"{path} is used by {some(found, 8)}" for path, found in users.items() if found],
    )
    section("These checks must pass:", [f"{name}: {command}" for name, command in sets.checks.items()])
    parts.append(
        "Everything else is out of scope: do not read it, and never open a secret such as .env or a key. "
        "Any change outside the write set fails the session, even if every test passes; that includes scratch files "
        "left behind, the sets file, and git's hooks and settings. "
        "If the task cannot be done within these bounds, stop and say what you need."
    )
    return "\n\n".join(parts) + "\n"
