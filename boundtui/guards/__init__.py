"""Each agent's hook protocol, and the guards that answer it."""
