"""What became of the assertions in one edited test.

compare     the way in: pairs the old assertions with the new, and judges each pair
pairing     which assertion became which
loosening   how an assertion differs from the one that it replaced, with `limits`, `values` and `texts` for details
inputs      whether a new expected value only follows a new input
lost        the assertions that nothing replaced, less those that `implied` finds to be checked anyway;
            `absorbed` finds where the others may have gone
leniency    signs that an assertion accepts more, where the two cannot be ranked
patterns    regular expressions and other patterns that match more
shortened   expected text that was cut down, where the assertions cannot be ranked
change      the result of judging a pair, and `traits` the small questions that the others share
"""
