"""What every screen relies on: background jobs, messages, keys, undo and colours."""
