"""Whether a module that is named like a test, such as `tests.py`, gives a runner anything to run."""

import ast
import re
import warnings

_TEST_NAME = re.compile(r"^test|Test|^load_tests$|^__test__$|^suite$|^\*$")


def holds_tests(source: bytes) -> bool:
    """False only for a module that defines functions, and neither defines, imports nor inherits a test."""
    if b">>> " in source:
        return True
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            module = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return True
    return any(map(_may_test, module.body)) or not any(map(_is_own_code, ast.walk(module)))


def _is_own_code(node: ast.AST) -> bool:
    """A module with no function can only gather or subclass what others define, which may be tests."""
    return isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)


def _may_test(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return bool(_TEST_NAME.search(node.name))
        case ast.ClassDef():
            names = [node.name, *map(ast.unparse, node.bases)]
            return any(map(_TEST_NAME.search, names)) or any(map(_may_test, node.body))
        case ast.Import() | ast.ImportFrom():
            return any(_TEST_NAME.search(alias.name) or _TEST_NAME.search(alias.asname or "") for alias in node.names)
        case ast.Assign() | ast.AnnAssign():
            return any(isinstance(part, ast.Name) and _TEST_NAME.search(part.id) for part in ast.walk(node))
        case ast.If():
            return any(map(_may_test, node.body + node.orelse))
        case ast.Try():
            handled = [statement for handler in node.handlers for statement in handler.body]
            return any(map(_may_test, node.body + handled + node.orelse + node.finalbody))
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return False
    return True  # it runs as a script
