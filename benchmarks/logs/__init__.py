"""Evaluation logs, as their own tools write and score them."""
