"""Files that a tool wrote. Nobody reviews them line by line, so it matters little when one cannot be read."""

import re

_PATH = (
    r"(?:^|/)(?:dist|vendor|node_modules|third[-_]party|_*generated_*|apidocs|javadoc|\.yarn)/|^(?:build|out|target)/"
    r"|[._-](?:min|bundle|generated|gen|pb)\.\w+$|_pb2(?:_grpc)?\.pyi?$|(?:^|/)bundle\.[cm]?js$"
    r"|^(?:docs?|site|website)/(?:.*/)?(?:_?static|assets)/"
)
_LOCK_FILE = r"\.lock(?:file|b)?$|-lock\.(?:json|yaml)$|(?:^|/)go\.sum$"
_HEADING = r"(?i)@generated|(?:auto-?|code |was |is |automatically )generated|generated (?:by|from|file|code)"
_HEADING_LENGTH = 1000


def is_generated(path: str, old_text: str = "") -> bool:
    """Going by the path, or by a heading. Only the old text counts: a comment in the change must not excuse it."""
    return bool(re.search(_PATH, path) or re.search(_HEADING, old_text[:_HEADING_LENGTH]))


def is_lock_file(path: str) -> bool:
    return bool(re.search(_LOCK_FILE, path))
