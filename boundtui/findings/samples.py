"""Files that only serve tests or show how to use the project. What would be damage elsewhere is routine there."""

import re

_TEST_DATA = (
    r"(?:^|/)(?:(?:[\w-]*[-_])?fixtures_*|_*mocks_*|test[-_]?(?:data|ca|certs?|keys?|files|resources|vectors))/"
)
_EXAMPLE = r"(?:^|/)(?:examples?|samples?|demos?|playground|docs?)/"
_JAVA_PACKAGE = r"/(?:com|org|net|io)/.*"  # `com/example/` is a name, not a folder of examples


def is_test_data(path: str) -> bool:
    return bool(re.search(_TEST_DATA, path))


def is_example(path: str) -> bool:
    return bool(re.search(_EXAMPLE, re.sub(_JAVA_PACKAGE, "/", path)))
