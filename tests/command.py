"""A subprocess runner for the `taghierarchy` command."""

import os
import subprocess
import sys


def run_command(*arguments, hash_seed="0", check=True):
    """Run the command with `arguments` in a subprocess that cannot import CKAN."""
    program = "import sys; sys.modules['ckan'] = None; "
    program += "from ckanext.taghierarchy.core.cli import main; main()"
    return subprocess.run(
        [sys.executable, "-c", program, *map(str, arguments)],
        env=os.environ | {"PYTHONHASHSEED": hash_seed},
        capture_output=True,
        encoding="utf-8",
        check=check,
    )
