"""Color refinement and isomorphism, on a `GraphSet`."""
