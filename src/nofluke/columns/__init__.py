"""From a table to labelled scores: the columns' roles, the layout, pairing and gaps."""
