"""``python -m wsui``."""

import sys

from wsui.cli import main

if __name__ == "__main__":
    sys.exit(main())
