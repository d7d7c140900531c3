"""Two of the registry's questions, under the names by which `split` asks them."""

from boundtui.languages.registry import affects_imports, has_readable_imports

language_of = has_readable_imports
steers_imports = affects_imports
