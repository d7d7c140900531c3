"""Running an agent inside the bounds, and delivering its work as a branch."""
