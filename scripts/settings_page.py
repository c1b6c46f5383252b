"""Prints docs/settings.md. Run it as `scripts/run python scripts/settings_page.py`."""

import json

from selftalk_ros.core.settings import SPECS, Spec

INTRODUCTION = """\
<!-- Written by scripts/settings_page.py from selftalk_ros/core/settings.py. Edit those. -->

# Settings

Each setting is a parameter of the node and an argument of `companion.launch.py`. Arguments
override `params_file`.

```bash
ros2 launch selftalk_ros companion.launch.py params_file:=config/companion.yaml rotate:=180
ros2 param set /selftalk min_gap 10
```

A bad value is refused with the reason. At start-up it ends the node with status 1.
"""
SECTIONS = {True: "Changeable while it runs", False: "Set at start, or while unconfigured"}


def row(name: str, spec: Spec) -> str:
    default = json.dumps(spec.default).strip('"')
    values = f"`{default}`" if default else "empty"
    if spec.choices:
        values += " ({})".format(", ".join(f"`{e}`" for e in spec.choices if e != spec.default))
    elif spec.bounds:
        values += " ({} to {})".format(*spec.bounds)
    return f"| `{name}` | {values} | {spec.description} |"


def page() -> str:
    lines = [INTRODUCTION]
    for live, title in SECTIONS.items():
        lines += [f"## {title}\n", "| Setting | Default (others) | Meaning |", "|---|---|---|"]
        lines += [row(name, spec) for name, spec in SPECS.items() if spec.live == live]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(page(), end="")
