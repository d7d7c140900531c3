"""Findings: signs that a change weakened the tests, or cheated to pass them.

`analysis.analyse` is the way in, and `catalog` lists the rules. `testmodel` works out what a test checks, and `rules`
compares that before and after the change.
"""
