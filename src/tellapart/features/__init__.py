"""Closed walks, spectra, distances, resistance and substructure counts."""
