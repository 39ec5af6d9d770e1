"""An isolated CKAN stack for tests, benchmarks and the demo. See docs/development.md."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DEV_DIRECTORY = ROOT / ".dev"
BIN_DIRECTORY = Path(sys.prefix) / "bin"
STOCK_CONFIG = ROOT / "devtools/site.ini"
HOST = "127.0.0.1"
