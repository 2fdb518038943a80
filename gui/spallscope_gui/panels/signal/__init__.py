"""The Signal tab."""
