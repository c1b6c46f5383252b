"""Can the node start? It runs in the Python of the build, which need not be this one."""

import os
import re
import subprocess
from pathlib import Path

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.core.libraries import node_remedy
from selftalk_ros.core.settings import Settings

NODE = "lib/selftalk_ros/companion"
IMPORTS = (  # all that the node has imported by the time it watches a camera with a pose
    "import selftalk_ros.ros.main, selftalk_ros.ros.node, tf2_msgs.msg, "
    "selftalk_ros.models.loading, selftalk_ros.runtime.pipeline"
)


def check(settings: Settings) -> str:
    prefixes = [Path(p) for p in os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep) if p]
    if not prefixes:
        return "Not sourced; only the node needs it"
    node = next((prefix / NODE for prefix in prefixes if (prefix / NODE).is_file()), None)
    if node is None:
        raise SelfTalkError(f"No sourced workspace has the selftalk_ros node. {node_remedy()}")
    named = re.search(r'^"exec" "(.+?)"', node.read_text(), re.MULTILINE)
    if named is None or not os.access(named[1], os.X_OK):
        raise SelfTalkError(f"The Python that {node} was built with is gone. {node_remedy()}")
    # From the node's own folder, so that a checkout in the current one does not stand in.
    trial = [named[1], "-c", IMPORTS]
    done = subprocess.run(trial, cwd=node.parent, capture_output=True, errors="replace")
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
        fix = node_remedy(reason)
        raise SelfTalkError(f"The node runs in {named[1]}, which fails with {reason}. {fix}")
    return f"The node runs in {named[1]}, which imports all that it needs"
