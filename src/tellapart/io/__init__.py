"""Files and in-memory objects, each turned into a `GraphSet`."""
