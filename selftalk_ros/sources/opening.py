"""Opens whatever the user names: an image, a folder of frames, a video, a bag or a camera."""

from __future__ import annotations

import logging
import os
import re
from pathlib import Path

from selftalk_ros.core.errors import Warn
from selftalk_ros.core.settings import Settings
from selftalk_ros.sources import cameras, video
from selftalk_ros.sources.bags.bag import Bag
from selftalk_ros.sources.bags.files import bag_files
from selftalk_ros.sources.faults import without_secrets
from selftalk_ros.sources.pictures import Folder, Picture
from selftalk_ros.sources.streams import Source, SourceError

_log = logging.getLogger(__name__)


def open_source(
    source: str,
    topic: str | None = None,
    warn: Warn = _log.warning,
    interval: float = 0.0,
    settings: Settings | None = None,
) -> Source:
    """Checks that the source gives a frame. `warn` hears of skipped frames.

    A video or a bag gives only frames that are `interval` seconds apart. Of a bag it reads `topic`,
    and the geometry that `settings` ask for.
    """
    if re.match(r"(?i)rtsps?://", source):
        return cameras.network_camera(source, warn)
    path = Path(source)
    try:
        device = os.path.realpath(path) if path.is_char_device() else source  # /dev/v4l has links.
        camera = re.fullmatch(r"(?:/dev/video)?([0-9]{1,2})", device)
        if camera and not path.is_file() and not path.is_dir():
            return cameras.local_camera(int(camera[1]))
        if not source or not path.exists():
            name = without_secrets(source)
            hint = "" if name == source else " A network camera's address begins with rtsp://."
            raise SourceError(f"There is no file or folder {name!r}.{hint}")
        if not path.is_file() and not path.is_dir():
            raise SourceError(f"{source} is a pipe or a device. Save its content as a file.")
        if path.name == "metadata.yaml":
            path = path.parent
        if files := bag_files(path, warn):
            return Bag(path, files, topic, warn, interval, settings or Settings())
        if path.is_dir():
            return Folder(path, warn)
        if path.suffix.lower() in video.SUFFIXES:
            return video.Video(path, warn, interval)
        return Picture(path)
    except OSError as error:
        name = without_secrets(error.filename or source)
        raise SourceError(f"{name} cannot be read: {error.strerror}.") from None
