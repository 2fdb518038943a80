"""The Trend tab."""
