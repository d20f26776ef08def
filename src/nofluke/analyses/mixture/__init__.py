"""The groups in a table's columns."""
