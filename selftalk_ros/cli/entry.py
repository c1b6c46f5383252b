"""Where the installed `selftalk` begins. A plain colcon build has none of its libraries."""

import sys

from selftalk_ros.cli.checks.report import report
from selftalk_ros.core.settings import Settings
from selftalk_ros.core.shortage import report_shortages, shortage


def main() -> None:
    report_shortages()
    try:
        from selftalk_ros.cli.main import main as run
    except ImportError as error:
        if shortage(error):
            raise
        if sys.argv[1:2] != ["doctor"]:
            cause = f"{sys.executable} cannot import a library ({error})"
            sys.exit(f"Error: {cause}. Run `selftalk doctor` for the fix.")
        print(f"Options cannot be read ({error}), so this checks the defaults.", file=sys.stderr)
        report(Settings(speak=False), print)
        sys.exit(1)
    run()
