"""The Review screen.

model/    what is known and chosen, with no widgets: the verdict, the list, notes and diffs
panes/    the widgets that draw the model
actions/  what the keys do
screen.py joins the three
"""
