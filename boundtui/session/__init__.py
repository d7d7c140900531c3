"""What a person does with a session: declare, brief, review, restore, sign off and close."""
