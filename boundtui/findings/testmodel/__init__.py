"""What a test claims: its assertions, and what can keep them from failing.

`suites` parses a file into tests, and `bodies` walks through one of them, to give the `Body` in `checks`. On the way,
`idioms` and `matchers` turn each assertion into a condition, and `claims` says how much that condition pins down.
"""
