"""Whole jobs whose shapes keep changing, timed in fresh processes with their first calls."""
