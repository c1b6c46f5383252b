"""Installs the code and the `selftalk` command without ROS. colcon uses CMakeLists.txt instead."""

import runpy
from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

manifest = ElementTree.parse(Path(__file__).with_name("package.xml"))
libraries = runpy.run_path(Path(__file__).parent / "selftalk_ros/core/libraries.py")["LIBRARIES"]

setup(
    name="selftalk_ros",
    version=manifest.findtext("version"),
    description=manifest.findtext("description"),
    license=manifest.findtext("license"),
    python_requires=">=3.10",
    packages=[
        *find_packages(include=["selftalk_ros", "selftalk_ros.*"]),
        "selftalk_ros.presets",
    ],
    package_dir={"selftalk_ros.presets": "models"},
    package_data={
        "selftalk_ros.demo": ["interfaces/**/*", "*.xml"],
        "selftalk_ros.language.phrasing": ["*.yaml"],
        "selftalk_ros.language.understanding": ["*.safetensors"],
        "selftalk_ros.presets": ["**/*"],
        "selftalk_ros.web": ["static/*"],
    },
    install_requires=list(libraries.values()),
    extras_require={
        "heic": ["pi-heif>=1.0"],
        "mcp": ["mcp>=2.3"],
        "piper": ["piper-tts>=1.3"],
        "video": ["av>=14"],
    },
    entry_points={"console_scripts": ["selftalk = selftalk_ros.cli.entry:main"]},
)
