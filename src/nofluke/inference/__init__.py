"""What analyses are made of: contrasts, power curves, posteriors and families of tests."""
