"""Untrained evidence: the fault lines in a recording's envelope."""
