"""Where boundtui keeps things, and how they are written and read back."""
