"""Follow names that lead to other names: helpers that call helpers, jobs that need jobs, classes and their bases."""

from collections.abc import Callable, Iterable


def reachable(starts: Iterable[str], next_names: Callable[[str], Iterable[str]]) -> list[str]:
    """The starts and all that they lead to, each once, the nearest first."""
    reached = list(dict.fromkeys(starts))
    seen = set(reached)
    for name in reached:
        for following in next_names(name):
            if following not in seen:
                seen.add(following)
                reached.append(following)
    return reached
