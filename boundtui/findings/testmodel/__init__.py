"""What a test claims: its assertions, and what can keep them from failing."""
