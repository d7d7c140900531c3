"""What coding agents are set up to run, and what holds them back."""
