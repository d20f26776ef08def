"""What each command does, whatever the design."""
