"""What a reviewer does with a change: marks, notes and decisions, round after round. None of it alters a verdict.

record.py     what is remembered of one branch and ticket
store.py      loading and saving it
copies.py     the content that was read, which git may drop
editing.py    marking, writing notes and deciding
placing.py    where each note's code is now
interdiff.py  a reviewed file, carried over to a newer base
rounds.py     where a review stands, and what is new since the last round
"""
