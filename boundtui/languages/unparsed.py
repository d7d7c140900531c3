"""Languages that boundtui cannot parse. Their test files and lock files are still known by name.

A language in the registry comes first, so one that is added there need not be taken out of these lists.
"""

from boundtui.languages.language import Manifest, TestFileNaming

# An extension is a suffix without its dot. A change to a file with one of these is reported as not analysed.
REPORTED_EXTENSIONS = frozenset({
    "c", "cc", "cpp", "cs", "dart", "ex", "exs", "groovy", "h", "hpp", "kt", "lua", "php", "rb", "scala", "svelte",
    "swift", "vue", "zig",
})  # fmt: skip
# All that are code and not data, with scripts, schemas and rarer languages.
CODE_EXTENSIONS = REPORTED_EXTENSIONS | {
    "astro", "bash", "clj", "cxx", "elm", "erl", "fs", "hs", "jl", "kts", "m", "ml", "mm", "nim", "pl", "proto", "ps1",
    "r", "sh", "sol", "sql", "tf",
}  # fmt: skip

TEST_FILES = TestFileNaming(
    names=(
        r"test_.*\.rb",
        r".*_spec\.rb",
        r".*_test\.(?:rb|exs|dart|c|cc|cpp)",
        r".*[a-z0-9]Tests?\.(?:cs|php|swift)",
        r".*\.bats",
    ),
    hints=("est", "pec", ".bats"),
    prefixes=("test_",),
    suffixes=("_test", "_spec", "Tests?"),
)

MANIFESTS = (
    Manifest("Gemfile", locks=("Gemfile.lock",)),
    Manifest("composer.json", locks=("composer.lock",)),
    Manifest("mix.exs", locks=("mix.lock",)),
    Manifest("pubspec.yaml", locks=("pubspec.lock",)),
    Manifest("flake.nix", locks=("flake.lock",)),
)
