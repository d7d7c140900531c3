"""Whether a Python script could tell that it was renamed."""

import ast
import re
import sys
import warnings

_OWN_NAME = re.compile(r"argv|__file__|__loader__|__spec__|co_filename|\.prog\b|/proc/")
_HIDES_CODE = re.compile(r"(?<![\w.])(?:exec|eval|__import__|globals|vars)\(")
_INTROSPECTING = frozenset({"__main__", "importlib", "inspect", "runpy", "traceback"})


def may_read_own_name(source: str) -> bool:
    """True too if it loads code from outside the standard library, which could read the name for it."""
    if _OWN_NAME.search(source) or _HIDES_CODE.search(source):
        return True
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return True
    return not _imported_packages(tree) <= sys.stdlib_module_names - _INTROSPECTING


def _imported_packages(tree: ast.AST) -> set[str]:
    modules = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            modules.append(node.module or "")
    return {module.partition(".")[0] for module in modules}
