"""The Tickets screen."""
