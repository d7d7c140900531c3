"""The checks of a review: running them, their receipts, and the transcript of an agent's run.

Review imports this package, and never the other way round.
"""
