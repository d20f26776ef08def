"""How well one number is known."""
