#!/usr/bin/env python3
"""Score two variants' outputs against a rubric. Standard library only; see docs/prompt-lab.md."""

import sys

from rashomon.lab.cli import main

if __name__ == "__main__":
    sys.exit(main())
