"""Copied beside a workspace as `sitecustomize.py`, so that each Python started there loads it. It must suit old ones.

At the start it turns editable installs from the checkout to the workspace. At the end it reports any module that came
from the checkout all the same, or from an installed copy of the project that differs from the workspace's.
In between, it keeps pip from installing the workspace into a Python that outlasts it.
"""

import os
import sys

_HERE = os.path.dirname(os.path.abspath(__file__))


def _fields(name: str) -> "list[str]":
    with open(os.path.join(_HERE, name), "rb") as file:
        return os.fsdecode(file.read()).split("\0")[:-1]


def _report(kind: str, path: str) -> None:
    try:
        with open(os.path.join(_HERE, "reports"), "ab") as file:
            file.write(os.fsencode(f"{kind}\0{path}\0"))
    except OSError:  # an agent's own sandbox may forbid it
        return


def _moved(path: str, moves: "list[str]") -> str:
    real = os.path.realpath(path)
    for at in range(0, len(moves), 2):
        if (real + "/").startswith(moves[at] + "/"):
            return moves[at + 1] + real[len(moves[at]) :]
    return path


def _redirect(moves: "list[str]") -> None:
    def turned(path: str) -> str:
        moved = _moved(path, moves) if os.path.isabs(path) else path
        if moved != path:
            _report("turned", path)
        return moved

    sys.path[:] = [turned(path) for path in sys.path]
    tables = [getattr(finder, "_redirections", None) for finder in sys.meta_path]  # the `editables` library
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # setuptools
            tables += [getattr(module, "MAPPING", None), getattr(module, "NAMESPACES", None)]
    for table in tables:
        if isinstance(table, dict):
            for key, value in table.items():
                table[key] = [turned(path) for path in value] if isinstance(value, list) else turned(value)


def _same_bytes(one: str, other: str) -> bool:
    with open(one, "rb") as first, open(other, "rb") as second:
        return first.read() == second.read()


def _audit(moves: "list[str]", early: "set[str]") -> None:
    workspace, *pairs = _fields("packages")
    homes: dict[str, list[str]] = {}
    for at in range(0, len(pairs), 2):
        homes.setdefault(pairs[at], []).append(pairs[at + 1])
    standard = os.path.dirname(os.__file__)
    for name, module in list(sys.modules.items()):
        try:
            file = object.__getattribute__(module, "__dict__").get("__file__")  # without waking a lazy module
            if not isinstance(file, str) or not os.path.isfile(file):
                continue
            installed = "-packages/" in file
            twin = file if installed and name in early else _moved(file, moves)  # an environment's start-up hooks
            if twin != file and not (os.path.exists(twin) and os.path.samefile(twin, file)):
                return _report("checkout", file)
            if name.partition(".")[0] in homes and (installed or not file.startswith((standard, workspace + "/"))):
                tail = name.replace(".", "/") + ("/__init__.py" if file.endswith("/__init__.py") else ".py")
                twins = [os.path.join(workspace, home, tail) for home in homes[name.partition(".")[0]]]
                twins = [twin for twin in twins if os.path.isfile(twin) and file.endswith(".py")]
                if twins and not any(_same_bytes(file, twin) for twin in twins):
                    return _report("copy", file)
        except (AttributeError, OSError):
            continue
    return None


def _outlasts_workspace(moves: "list[str]") -> bool:
    """Neither a lent copy of an environment, nor one made since the workspace was."""
    marker = os.path.join(sys.prefix, "pyvenv.cfg")
    made_since = os.path.isfile(marker) and os.path.getmtime(marker) >= os.path.getmtime(os.path.join(_HERE, "moves"))
    return not made_since and not _inside(sys.prefix, moves)


def _inside(path: str, moves: "list[str]") -> bool:
    return (os.path.realpath(_moved(path, moves)) + "/").startswith(os.path.dirname(_HERE) + "/")


class _PipWatch:
    """A finder that finds nothing. It notices that this process is `pip install`, and costs any other no audit hook."""

    def __init__(self, moves: "list[str]") -> None:
        self._moves = moves

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pip._internal.commands.install" and hasattr(sys, "addaudithook"):
            elsewhere = {"-t", "--target", "--prefix", "--root", "--dry-run"} & {w.partition("=")[0] for w in sys.argv}
            if not elsewhere and _outlasts_workspace(self._moves):
                sys.addaudithook(self._refuse_build)

    def _refuse_build(self, event: str, arguments: "tuple[object, ...]") -> None:
        # Pip starts a project's build backend in the project's folder, before it removes or installs anything.
        if event == "subprocess.Popen" and arguments[2] and _inside(str(arguments[2]), self._moves):
            _report("pip", sys.prefix)
            raise OSError(  # the one kind that pip reports without a traceback
                f"boundtui: pip would leave {sys.prefix} with an install of a workspace that is about to be deleted. "
                "Nothing was installed. Use a virtual environment: python3 -m venv .venv && .venv/bin/pip install -e ."
            )


def _start() -> None:
    import atexit

    moves = _fields("moves")
    _report("started", sys.executable)
    _redirect(moves)
    sys.meta_path.insert(0, _PipWatch(moves))
    atexit.register(_audit, moves, set(sys.modules))
    # Give way to the interpreter's own sitecustomize, if it has one.
    sys.path[:] = [path for path in sys.path if path != _HERE]
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = ours


if __name__ == "sitecustomize":
    _start()
