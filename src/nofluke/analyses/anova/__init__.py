"""Where the variation comes from."""
