"""Moved."""

from tellapart.models.parsing import parse_step as parse_step
