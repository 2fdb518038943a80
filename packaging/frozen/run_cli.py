"""What the `spallscope` executable runs."""

import sys

from spallscope.cli.main import main

sys.exit(main())
