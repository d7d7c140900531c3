"""A scratch copy of a tree, and running commands in it."""
