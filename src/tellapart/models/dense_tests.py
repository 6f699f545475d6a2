"""Moved."""

from tellapart.models.distance_wl import DistanceWL as DistanceWL
from tellapart.models.distance_wl import ResistanceWL as ResistanceWL
from tellapart.models.distance_wl import ShortestPathWL as ShortestPathWL
from tellapart.models.tuple_wl import TupleWL as TupleWL
