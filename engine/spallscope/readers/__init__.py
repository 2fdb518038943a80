"""Files in, recordings out."""
