"""Which file uses which."""
