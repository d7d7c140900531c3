"""Pull requests, through the user's own `gh` and git. This is the only package that uses a network.

client.py    GitHub's REST API, by `gh api`
pulls.py     listing pull requests and fetching their commits
comments.py  which notes GitHub can show beside their lines
draft.py     a decision and its notes, as one review
posting.py   sending it, once
posted.py    a reminder of what is still to be posted
"""
