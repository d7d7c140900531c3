"""Judging many branches, with none checked out.

branches.py     which branches, and the review of each
tickets.py      the ticket that the reviewer picked for a branch
merge_state.py  whether a branch is merged, or would conflict
rows.py         what is kept of each branch, and their order
"""
