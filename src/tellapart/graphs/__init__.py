"""The `GraphSet` value, its labels, targets and splits, and generators of hard graphs."""
