"""File names that are secrets in any repository."""

import re
from collections.abc import Iterable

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
    name = path.rpartition("/")[2]
    if not _SECRET.fullmatch(path if name.startswith(("credentials", "config")) else name):
        return False
    return not _EXAMPLE.search(name)


def possible_secrets(paths: Iterable[str]) -> list[str]:
    """A quick sieve for `is_secret_name`, which most paths need not reach."""
    return [path for path in paths if not path.endswith(_SOURCE) or ".env." in path]
