"""A diff reader. It knows two texts and what to say beside their lines, and nothing of sets or git."""
