"""Languages that boundtui cannot parse. Their test files and lock files are still known by name."""

from boundtui.languages.language import Manifest, TestFileNaming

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
