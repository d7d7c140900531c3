"""A tree written to a folder of its own, and what was changed there afterwards."""
