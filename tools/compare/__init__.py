"""Times redjit beside its peers and the memory roof. Run as `python -m compare`."""
