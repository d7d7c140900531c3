"""File names that are secrets in any repository."""

import re
from collections.abc import Iterable

from boundtui.paths import name_of

_SECRET = re.compile(
    r"""
    (?:.*/)?(?:
        \.env | \.env\.[^/]+ | id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)? | [^/]+\.(?:pem|key|p12|pfx|jks|keystore|ppk)
      | [._]netrc | \.pypirc | \.pgpass | \.git-credentials | \.htpasswd | \.aws/credentials | \.docker/config\.json
      | \.kube/config | credentials\.(?:json|toml|ya?ml) | secrets\.(?:json|toml|ya?ml)
      | (?:client_secret|service[-_]account)[^/]*\.json | [^/]+\.tfstate
    )
    """,
    re.VERBOSE | re.DOTALL,
)
_SOURCE = (".py", ".ts", ".tsx", ".js", ".go", ".rs", ".java", ".md", ".sql", ".c", ".h")
_EXAMPLE = re.compile(r"[._-](?:example|sample|template|tmpl|tpl|dist|defaults|schema)(?:\.|$)", re.IGNORECASE)


def is_secret_name(path: str) -> bool:
    name = name_of(path)
    folder_matters = name.startswith(("credentials", "config"))
    is_listed = _SECRET.fullmatch(path if folder_matters else name)
    return bool(is_listed) and not _EXAMPLE.search(name)


def possible_secrets(paths: Iterable[str]) -> list[str]:
    """The paths that `is_secret_name` could accept. Most are ruled out by their suffix, which is much quicker."""
    return [path for path in paths if not path.endswith(_SOURCE) or ".env." in path]
