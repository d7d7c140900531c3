"""The queue of branches."""
