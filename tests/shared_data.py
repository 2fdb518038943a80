"""The real recordings, which are kept beside the checkout because their licences do not allow shipping them."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
RECORDINGS = SHARED / "recordings"
FORMATS = SHARED / "formats"

needs_shared = pytest.mark.skipif(not RECORDINGS.is_dir(), reason="the real recordings in ../shared are absent")
