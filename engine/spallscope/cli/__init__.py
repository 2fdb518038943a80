"""The `spallscope` command."""
