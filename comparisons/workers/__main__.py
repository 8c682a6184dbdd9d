"""`python -m comparisons.workers PID` serves the process with that id."""

import os
import sys

import psutil

from .server import serve

if __name__ == "__main__":
    serve(psutil.Process(int(sys.argv[1])))
    os._exit(0)  # Its owner may be gone, and nothing here needs tidying.
