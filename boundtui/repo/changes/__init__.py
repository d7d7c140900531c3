"""What changed between a start and a commit, or the worktree."""
