"""Keeps a Python that is started in a workspace from running the checkout's code unnoticed.

It is copied beside the workspace as `sitecustomize.py`, so any Python may load it: it imports nothing of boundtui,
and must suit old versions. `import_watcher_files.py` writes the files that it reads, and reads its reports.

The kinds of report:
    started     This Python loaded the watcher.
    redirected  At start-up, an editable install was redirected from the checkout to the workspace.
    pip         pip was stopped from installing the workspace into a Python that outlasts it.
    checkout    At exit, a module had come from the checkout all the same.

At exit it also lists the modules that came from outside the workspace, for `python_copies.py` to look into.
"""

import os
import sys

_HERE = os.path.dirname(os.path.abspath(__file__))
_PIP_INSTALLS_ELSEWHERE = {"-t", "--target", "--prefix", "--root", "--dry-run"}


def _read_fields(name: str) -> "list[str]":
    with open(os.path.join(_HERE, name), "rb") as file:
        return os.fsdecode(file.read()).split("\0")[:-1]


def _pairs(fields: "list[str]") -> "list[tuple[str, str]]":
    return [(fields[index], fields[index + 1]) for index in range(0, len(fields), 2)]


def _report(kind: str, path: str) -> None:
    _append("reports", f"{kind}\0{path}\0")


def _append(name: str, fields: str) -> None:
    try:
        with open(os.path.join(_HERE, name), "ab", buffering=0) as file:  # one write, so that none is interleaved
            file.write(os.fsencode(fields))
    except OSError:  # an agent's own sandbox may forbid it
        return


class _Redirects:
    """The user's folders, and the workspace's folder that replaces each."""

    def __init__(self) -> None:
        self._pairs = _pairs(_read_fields("redirects"))

    def apply(self, path: str) -> str:
        real = os.path.realpath(path)
        for old, new in self._pairs:
            if (real + "/").startswith(old + "/"):
                return new + real[len(old) :]
        return path

    def is_temporary(self, path: str) -> bool:
        """Whether the path, once redirected, is deleted along with the workspace."""
        return (os.path.realpath(self.apply(path)) + "/").startswith(os.path.dirname(_HERE) + "/")


def _redirect_editable_installs(redirects: _Redirects) -> None:
    def redirect(path: str) -> str:
        new_path = redirects.apply(path) if os.path.isabs(path) else path
        if new_path != path:
            _report("redirected", path)
        return new_path

    sys.path[:] = [redirect(path) for path in sys.path]
    tables = [getattr(finder, "_redirections", None) for finder in sys.meta_path]  # the `editables` library
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # setuptools
            tables += [getattr(module, "MAPPING", None), getattr(module, "NAMESPACES", None)]
    for table in tables:
        if isinstance(table, dict):
            for key, value in table.items():
                table[key] = [redirect(path) for path in value] if isinstance(value, list) else redirect(value)


def _is_installed(file: str) -> bool:
    return "-packages/" in file  # site-packages or dist-packages


def _is_in_checkout(file: str, redirects: _Redirects) -> bool:
    """Not so when the workspace has the very same file, as where a sandbox mounts it in the checkout's place."""
    redirected = redirects.apply(file)
    if redirected == file:
        return False
    return not (os.path.exists(redirected) and os.path.samefile(redirected, file))


def _is_from_elsewhere(file: str, workspace: str) -> bool:
    """Whether a file is neither the standard library's nor the workspace's own."""
    return _is_installed(file) or not file.startswith((os.path.dirname(os.__file__) + "/", workspace + "/"))


def _locations(module: object) -> "list[str]":
    """A module's file, or the folders of a namespace package."""
    attributes = object.__getattribute__(module, "__dict__")  # without loading a lazy module
    file = attributes.get("__file__")
    if isinstance(file, str):
        return [file]
    # Its own list, since iterating over a namespace's path would search for it again.
    return [path for path in getattr(attributes.get("__path__"), "_path", ()) if isinstance(path, str)]


def _report_imports(redirects: _Redirects, loaded_at_start: "set[str]") -> None:
    """Report any module that came from the checkout, and list those that could be from a copy of the project."""
    (workspace,) = _read_fields("workspace")
    imports = []
    for name, module in list(sys.modules.items()):
        try:
            for location in map(os.path.abspath, _locations(module)):
                is_startup_hook = name in loaded_at_start and _is_installed(location)
                if not is_startup_hook and os.path.isfile(location) and _is_in_checkout(location, redirects):
                    _report("checkout", location)
                    return
                if _is_from_elsewhere(location, workspace):
                    imports.append(f"{name}\0{location}\0")
        except (AttributeError, OSError):
            continue
    _append("imports", "".join(imports))


class _PipWatcher:
    """Stops pip from installing the workspace into a Python that outlasts it.

    It is an import finder that finds nothing: that way only `pip install` pays for an audit hook.
    """

    def __init__(self, redirects: _Redirects) -> None:
        self._redirects = redirects

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pip._internal.commands.install" and hasattr(sys, "addaudithook"):
            options = {word.partition("=")[0] for word in sys.argv}
            if options.isdisjoint(_PIP_INSTALLS_ELSEWHERE) and self._python_outlasts_workspace():
                sys.addaudithook(self._refuse_build)

    def _python_outlasts_workspace(self) -> bool:
        """Not so for the workspace's copy of an environment, nor for one that was made after the workspace."""
        config = os.path.join(sys.prefix, "pyvenv.cfg")
        if os.path.isfile(config) and os.path.getmtime(config) >= os.path.getmtime(os.path.join(_HERE, "redirects")):
            return False
        return not self._redirects.is_temporary(sys.prefix)

    def _refuse_build(self, event: str, arguments: "tuple[object, ...]") -> None:
        # Pip starts a project's build backend in the project's folder, before it removes or installs anything.
        if event != "subprocess.Popen":
            return
        working_folder = arguments[2]
        if working_folder and self._redirects.is_temporary(str(working_folder)):
            _report("pip", sys.prefix)
            raise OSError(  # the one kind that pip reports without a traceback
                f"boundtui: pip would leave {sys.prefix} with an install of a workspace that is about to be deleted. "
                "Nothing was installed. Use a virtual environment: python3 -m venv .venv && .venv/bin/pip install -e ."
            )


def _load_real_sitecustomize() -> None:
    """This file hides the interpreter's own, if it has one."""
    sys.path[:] = [path for path in sys.path if path != _HERE]
    this_module = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = this_module


def _start() -> None:
    import atexit

    redirects = _Redirects()
    _report("started", sys.executable)
    _redirect_editable_installs(redirects)
    sys.meta_path.insert(0, _PipWatcher(redirects))
    atexit.register(_report_imports, redirects, set(sys.modules))
    _load_real_sitecustomize()


if __name__ == "sitecustomize":
    _start()
