"""Checks an installation by computing answers that are known beforehand."""
