"""Targets and splits that are given apart from the graphs, matched to the items."""
