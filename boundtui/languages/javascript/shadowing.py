"""What a new JavaScript or TypeScript file could be loaded in place of."""

import posixpath
import re

from boundtui.languages.old_files import OldFiles, takes_the_place_of

SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
# What an import may leave out: the suffix, the platform that React Native puts before it, and a folder's entry.
_LEFT_OUT = re.compile(r"(?:/index)?(?:\.(?:ios|android|native|web))?\.[cm]?[jt]sx?$|/package\.json$")
SPECIFIER = re.compile(r"""\b(?:from|import|require\w*|\w*[mM]ock)\s*\(?\s*["'`]([^"'`\n]+)["'`]""")
_TOOL_SETTINGS = r"(?:.*\.(?:config|conf|workspace)|\.\w+rc)\.[cm]?[jt]s"
_RESOLVER_SETTINGS = r"package\.json|[jt]sconfig.*\.json|jest\.config\.\w+"
_SEARCH_FOLDERS = r"(?:modulePaths|moduleDirectories)\W*\[[^\]]*|(?:NODE_PATH|baseUrl)[\"':= ]+[^\s,]*"


def file_objection(path: str, files: OldFiles) -> str:
    if re.fullmatch(_TOOL_SETTINGS, posixpath.basename(path)):
        return "The new file is named like a tool's settings; give it another name."
    stem = _LEFT_OUT.sub("", path)
    for other in files.matching(lambda other: other.startswith(stem)):
        if other != stem and _LEFT_OUT.sub("", other) in (stem, path):
            return takes_the_place_of(other)
    name = posixpath.basename(stem)
    for other, text in files.test_code(*SUFFIXES).items():
        for specifier in SPECIFIER.findall(text) if name in text or name in other else ():
            if _can_mean(specifier, other, stem, files):
                return f"The new file can be loaded for the `{specifier}` that `{other}` imports; give it another name."
    return ""


def _can_mean(specifier: str, importer: str, stem: str, files: OldFiles) -> bool:
    target = _LEFT_OUT.sub("", specifier)
    if specifier.startswith("."):
        return posixpath.normpath(posixpath.join(posixpath.dirname(importer), target)) == stem
    return stem.endswith(f"/{target}") and _is_searched_for_packages(stem.removesuffix(f"/{target}"), files)


def _is_searched_for_packages(folder: str, files: OldFiles) -> bool:
    """Whether a setting lets a file in the folder stand for a package, as Node by itself never does."""
    paths = files.matching(lambda path: re.fullmatch(_RESOLVER_SETTINGS, posixpath.basename(path)))
    for path, text in files.texts(paths).items():
        for setting in re.findall(_SEARCH_FOLDERS, text):
            if posixpath.dirname(path) == folder or posixpath.basename(folder) in setting:
                return True
    return False
