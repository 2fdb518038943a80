"""What the `spallscope` executable runs."""

import multiprocessing
import sys

from spallscope.cli.main import main

multiprocessing.freeze_support()
sys.exit(main())
