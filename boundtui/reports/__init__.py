"""Reviews, checks, runs and splits, rendered for people and for programs."""
