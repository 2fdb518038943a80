"""The Spallscope window."""
