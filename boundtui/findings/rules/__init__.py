"""The rules: what a change did to the tests, the source and the test runner.

There are four ways in, which `analysis` chooses between:

    single_file     the rules that need only one code file
    changed_tests   the rules that compare each test with what it became, in whichever file
    snapshots       recorded output
    runner          the runner's settings, scripts and CI

`unreadable` and `hidden_characters` apply to files of several kinds.
"""
