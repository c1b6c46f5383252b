# What comes from conda-forge: Gazebo and the tests' second Python.
# shellcheck disable=SC2154

# conda_install FOLDER SPEC...
conda_install() {
  rm -rf "$1"
  "$venv/bin/python" - "$@" <<'PYTHON'
import asyncio, os, sys
from rattler import VirtualPackage, install, solve

async def main(folder, *specs):
    packages = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    # Only its shell is in `sqlite`, and an old build of that overwrites libsqlite's library.
    packages = [each for each in packages if each.name.normalized != "sqlite"]
    await install(packages, folder, show_progress=sys.stderr.isatty())

asyncio.run(main(*sys.argv[1:]))
os._exit(0)  # rattler's threads can crash an interpreter that is shutting down
PYTHON
}

install_gazebo() {
  # Mesa renders where there is no GPU.
  dpkg-query --show libegl1 libegl-mesa0 libgl1-mesa-dri >/dev/null 2>&1 ||
    apt_install libegl1 libegl-mesa0 libgl1-mesa-dri ||
    say "Gazebo's camera needs EGL; install Mesa if it shows nothing"
  say "installing $1 from conda-forge in $venv/gazebo (3 GB)"
  conda_install "$venv/gazebo" "$1" || fail "could not install Gazebo"
  # Gazebo brings a Python and libraries of its own, so only `gz` sees its environment.
  cat >"$venv/bin/gz" <<'SCRIPT'
#!/usr/bin/env bash
CONDA_PREFIX=$(dirname "$(dirname "$(readlink -f "$0")")")/gazebo
export CONDA_PREFIX PATH=$CONDA_PREFIX/bin:$PATH
unset LD_LIBRARY_PATH
for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do source "$script"; done
exec "$CONDA_PREFIX/bin/gz" "$@"
SCRIPT
  chmod +x "$venv/bin/gz"
}

# Follows `set_up`. An installed ROS 2 has a Gazebo and a bridge of its own.
set_up_gazebo() {
  if [[ $ros == wheels ]]; then
    set_up conda gazebo
    locked step gazebo gz-sim8=8.10 install_gazebo gz-sim8=8.10
  elif ! command -v gz >/dev/null || ! ros2 pkg prefix ros_gz_bridge >/dev/null 2>&1; then
    [[ $ROS_DISTRO != humble ]] || { say "Humble needs Gazebo Harmonic: docs/gazebo.md"; return 1; }
    apt_install "ros-$ROS_DISTRO-ros-gz-sim" "ros-$ROS_DISTRO-ros-gz-bridge" >&2 || return
    set +u
    # shellcheck source=/dev/null
    source "/opt/ros/$ROS_DISTRO/setup.bash"  # for the PATH to gz
    set -u
  fi
}

# Like JetPack 6: a Python 3.10 that has NumPy 1 and a torch of its own, which set-up must keep.
install_old_python() {
  say "installing Python 3.10 and torch from conda-forge in $venv/python3.10 (2 GB)"
  conda_install "$venv/python3.10" "$@" || fail "could not install Python 3.10"
}

# on_old_python COMMAND...: sets up a venv of that Python for the tests, and runs the command in it.
on_old_python() {
  local specs=(python=3.10 numpy=1.26 "pytorch 2.10.* cpu*" "torchvision * cpu*")
  [[ $ros == wheels ]] || fail "an installed ROS 2 has only its own Python. Use a shell without it."
  set_up conda
  locked step python3.10 "${specs[*]}" install_old_python "${specs[@]}"
  # ONNX Runtime's wheel would load the system's C++ library, which is too old for that torch.
  set -- env LD_PRELOAD="$venv/python3.10/lib/libstdc++.so.6" "$@"
  # shellcheck disable=SC2016
  env -u PYTHONPATH -u AMENT_PREFIX_PATH -u CMAKE_PREFIX_PATH -u COLCON_PREFIX_PATH \
    -u LD_LIBRARY_PATH PATH="${PATH//"$venv/bin:"/}" SELFTALK_VENV="$root/.venv-3.10" \
    SELFTALK_PYTHON="$venv/python3.10/bin/python" SELFTALK_KEEP_TORCH=1 \
    bash -c 'set -euo pipefail; source "$0"; set_up demo test; exec "$@"' \
    "$root/scripts/lib/setup.bash" "$@"
}
