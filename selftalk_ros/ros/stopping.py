"""Ctrl-C and SIGTERM for a ROS program. It imports nothing slow, so that it can come first."""

import signal


class StopSignal:
    """Notes the signals. Nothing is raised, as `ros2 launch` sends Ctrl-C a second time."""

    def __init__(self) -> None:
        self.requested = False
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._note)

    def _note(self, *_: object) -> None:
        self.requested = True
