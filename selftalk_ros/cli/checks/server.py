"""Does each server that the model names answer a question about a picture?"""

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.settings import Settings
from selftalk_ros.models.presets import ROLES, read_preset


def check(settings: Settings) -> str:
    try:
        preset = read_preset(settings.model)
    except SelfTalkError:  # the check of the weights has reported it
        return ""
    parts = (getattr(preset, role) for role in ROLES)
    servers = {
        (part.options["url"], part.options.get("model")): part
        for part in parts
        if part and part.kind == "server" and part.options.get("pictures", True)
    }
    if not servers:
        return ""
    import numpy as np

    from selftalk_ros.models.backends.chat import EMPTY_RUN
    from selftalk_ros.models.backends.server import Server

    for part in servers.values():
        blank = Server(part, None).look(np.full((224, 224, 3), 128, np.uint8))
        for _ in range(EMPTY_RUN):  # so many empty answers raise, with their cause
            if blank.answer(["What color is it?"])[0].text:
                break
    urls = ", ".join(dict.fromkeys(url for url, _ in servers))
    return f"{urls} answered a question about a blank picture"
