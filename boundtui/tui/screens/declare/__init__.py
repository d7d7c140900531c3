"""The Declare screen."""
