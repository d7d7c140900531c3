"""What a person does with a session: declare, brief, take notes, restore and close."""
