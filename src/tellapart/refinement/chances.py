"""Moved."""

from tellapart.refinement.error_bounds import certainty as certainty
