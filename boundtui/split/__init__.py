"""Dividing a ticket or a finished change into parts that can be reviewed."""
