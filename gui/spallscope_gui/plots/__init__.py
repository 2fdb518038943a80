"""Plots and the tools drawn on them."""
