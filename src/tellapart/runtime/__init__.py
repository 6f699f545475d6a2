"""Compilation, threads, limits, progress and errors: what every other package runs on."""
