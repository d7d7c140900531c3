"""What every screen relies on: background jobs, keys and colours."""
