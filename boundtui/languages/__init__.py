"""All that boundtui knows about each programming language."""
