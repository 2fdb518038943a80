"""`python -m spallscope`, for where the scripts folder is not on the path."""

from spallscope.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
