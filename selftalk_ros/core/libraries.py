"""The libraries that the package needs, by the module that each provides.

setup.py and `selftalk doctor` read this. The versions that are tested stand in requirements/.
"""

import os
import re

LIBRARIES = {
    "aiohttp": "aiohttp>=3.10",
    "bs4": "beautifulsoup4>=4.13",
    "click": "click>=8.1",
    "httpx2": "httpx2>=2.0",
    "huggingface_hub": "huggingface_hub>=1.31",
    "inflect": "inflect>=7.0",
    "jellyfish": "jellyfish>=1.0",
    "jinja2": "jinja2>=3.1",  # for transformers' chat templates
    "mcap": "mcap>=1.2",
    "numpy": "numpy>=1.26",
    "onnxruntime": "onnxruntime>=1.18",
    "cv2": "opencv-python-headless>=4.11",
    "packaging": "packaging>=20",
    "PIL.Image": "pillow>=11.3",
    "pydantic": "pydantic>=2.6",
    "pyttsx3": "pyttsx3>=2.99",
    "yaml": "pyyaml>=6.0",
    "rapidfuzz": "rapidfuzz>=3.0",
    "rosbags": "rosbags>=0.11.7",
    "rosbags.image": "rosbags-image>=0.10.4",
    "safetensors": "safetensors>=0.8",
    "scipy": "scipy>=1.11",
    "silero_vad": "silero-vad>=6.0",
    "soundfile": "soundfile>=0.12",
    "text_to_num": "text2num>=3.0",
    "threadpoolctl": "threadpoolctl>=3.5",
    "timm": "timm>=1.0",
    "tokenizers": "tokenizers>=0.22",
    "torch": "torch>=2.6",  # transformers ignores an older one, and reports that there is none
    "torchvision": "torchvision>=0.21",
    "tqdm": "tqdm>=4.66",
    "transformers": "transformers>=5.20,<6",
    "typeguard": "typeguard>=4.0",
    "zstandard": "zstandard>=0.22",
}
_ROS_MODULE = re.compile(r"No module named '(\w+_(?:msgs|srvs|interfaces)|rclpy|ament_\w+)[.']")


def node_remedy(import_error: str = "") -> str:
    """What to do about an import that failed in the node's Python, or about a broken build."""
    if ros := _ROS_MODULE.search(import_error):
        package = f"ros-{os.environ.get('ROS_DISTRO', '$ROS_DISTRO')}-{ros[1].replace('_', '-')}"
        return (
            f"That is a ROS package: run `sudo apt install {package}` and source ROS, "
            "or start through `scripts/run`, which installs it."
        )
    return (
        "With ROS sourced, activate a venv that was made with --system-site-packages and has the "
        "libraries, delete this package's build folder, run `python3 -m colcon build` and source "
        "install/setup.bash. `scripts/run` does all of this: see docs/install.md."
    )
