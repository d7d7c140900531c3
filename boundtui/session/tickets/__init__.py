"""All the tickets of a repository, side by side. It only informs: no verdict depends on it."""
