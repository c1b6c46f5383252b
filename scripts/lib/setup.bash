# The set-up that scripts/run, scripts/demo and scripts/test share. All of it lives in one venv.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
if [[ ${ROS_VERSION:-} == 2 ]]; then
  ros=sourced venv=$root/.venv-$ROS_DISTRO
  # rclpy is compiled for the system's Python, whichever comes first on the PATH.
  base_python=python3
  [[ ! -d /opt/ros/$ROS_DISTRO ]] || base_python=/usr/bin/python3
else
  ros=wheels venv=$root/.venv base_python=python3
fi
base_python=${SELFTALK_PYTHON:-$base_python}
venv=$(realpath -m "${SELFTALK_VENV:-$venv}")
workspace=$venv/workspace
interfaces=$root/selftalk_ros/demo/interfaces

# shellcheck source=scripts/lib/system.bash
source "$root/scripts/lib/system.bash"
# shellcheck source=scripts/lib/conda.bash
source "$root/scripts/lib/conda.bash"

say() { echo "set-up: $*" >&2; }
fail() { say "$*"; exit 1; }

# is_done NAME INPUTS: whether that step last succeeded with these INPUTS.
is_done() { [[ -f $venv/stamps/$1 && $(<"$venv/stamps/$1") == "$2" ]]; }

# step NAME INPUTS COMMAND...: runs COMMAND unless it last succeeded with the same INPUTS.
step() {
  local stamp=$venv/stamps/$1 inputs=$2
  is_done "$1" "$inputs" && return
  shift 2
  rm -f "$stamp"
  "$@"
  mkdir -p "$venv/stamps"
  echo "$inputs" >"$stamp"
}

keeps_torch() {
  [[ ${SELFTALK_KEEP_TORCH:-} == 1 || (-z ${SELFTALK_KEEP_TORCH:-} && -f /etc/nv_tegra_release) ]]
}

make_venv() {
  [[ $ros == sourced || $(uname -sm) == "Linux x86_64" ]] ||
    fail "the ROS wheels are for Linux on x86_64. Install and source ROS 2 first: docs/install.md"
  [[ ! -f $venv/stamps/made || $(<"$venv/stamps/made") == "$root" ]] ||
    fail "this clone has moved, and a venv cannot. Delete $venv and run this again."
  install_build_tools
  install_speech
  if [[ ! -x $venv/bin/pip ]]; then
    "$base_python" -c 'import sys; sys.exit(sys.version_info < (3, 10))' ||
      fail "$base_python is older than Python 3.10. Name a newer one in SELFTALK_PYTHON."
    local options=()
    if [[ $ros == sourced ]] || keeps_torch; then options=(--system-site-packages); fi
    say "making the venv $venv"
    "$base_python" -m venv "${options[@]}" "$venv"
  fi
  touch "$venv/COLCON_IGNORE"
  mkdir -p "$venv/stamps"
  echo "$root" >"$venv/stamps/made"
}

# Prints the torch requirements: our pins, or the versions that are there and are to be kept.
torch_requirements() {
  keeps_torch || { cat "$root/requirements/torch.txt"; return; }
  local present
  present=$("$venv/bin/python" -m pip list --format=freeze | grep -E '^torch(vision)?==' || true)
  # One from the usual index would not use the GPU, and would hide the right one later.
  [[ $present == *torch==* && $present == *torchvision==* ]] ||
    fail "install the board's own torch and torchvision for $base_python first: docs/jetson.md." \
      "To run on the CPU instead, set SELFTALK_KEEP_TORCH=0."
  say "keeping ${present//$'\n'/ and }"
  echo "$present"
}

# install_torch BUILD: such as cpu or cu126. It meets our pins, so pip then leaves it alone.
install_torch() {
  say "installing the $1 build of torch with uv"
  { "$venv/bin/python" -m pip install --quiet -r "$root/requirements/uv.txt" &&
    "$venv/bin/python" -m uv pip install --torch-backend "$1" -r "$root/requirements/torch.txt" \
      --reinstall-package torch --reinstall-package torchvision; } ||
    fail "could not install the torch that SELFTALK_TORCH names. Try cpu, cu126 or cu130."
}

# install_libraries FILE...: installs torch and what these files of requirements/ name.
install_libraries() {
  local file arguments=(-r "$venv/stamps/torch.txt")
  for file; do arguments+=(-r "$root/requirements/$file"); done
  torch_requirements >"$venv/stamps/torch.txt"
  say "installing with pip what $venv lacks of requirements/: torch.txt $* (6 GB at first)"
  "$venv/bin/python" -m pip install "${arguments[@]}" |
    sed -uE '/^(Requirement already|Ignoring|Looking in)/d' ||
    fail "pip failed. If it names torch, and yours is being kept, see docs/jetson.md."
  [[ $ros == sourced ]] || repair_ros_wheels
}

# The wheels' CMake files name the Python and NumPy headers of the machine that built them.
repair_ros_wheels() {
  "$venv/bin/python" - "$venv" <<'PYTHON'
import pathlib, re, sys, sysconfig
import numpy

headers = f"{sysconfig.get_path('include')};{numpy.get_include()}"
for file in pathlib.Path(sys.argv[1]).glob("share/*/cmake/*generator_pyExport.cmake"):
    file.write_text(re.sub(r'/opt/python/[^"]*/numpy/[^";]*', lambda _: headers, file.read_text()))
PYTHON
}

activate_venv() {
  export VIRTUAL_ENV=$venv PATH=$venv/bin:$PATH
  if [[ $ros == wheels ]]; then
    export AMENT_PREFIX_PATH=$venv${AMENT_PREFIX_PATH:+:$AMENT_PREFIX_PATH}
    export CMAKE_PREFIX_PATH=$venv${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
  fi
}

# The install links to the sources, so only new files and changed build inputs call for a build.
build_inputs() (
  cd "$root" || exit
  {
    cat CMakeLists.txt package.xml cmake/* action/* msg/* srv/* "requirements/ros-$ros.txt"
    find selftalk_ros selftalk_flat models launch config worlds -name __pycache__ -prune -o -type f -print |
      LC_ALL=C sort
  } | cksum
)

# colcon_build FOLDER...
colcon_build() {
  "$venv/bin/python" -m colcon --log-base "$workspace/log" build --symlink-install \
    --paths "$@" --build-base "$workspace/build" --install-base "$workspace/install" \
    --cmake-args -DPython3_EXECUTABLE="$venv/bin/python" >"$workspace/build.log" 2>&1 ||
    { tail -n 40 "$workspace/build.log"; fail "the build failed; see $workspace/build.log"; }
}

build() {
  say "building selftalk_ros with colcon in $workspace"
  mkdir -p "$workspace/install"
  find "$workspace/install" -xtype l -delete
  colcon_build "$root"
}

interface_inputs() (
  cd "$interfaces" && cksum ./*.in ./*/*.msg "$root/requirements/ros-wheels.txt"
)

# build_interfaces NAME...: each such folder of messages becomes a package in the venv.
build_interfaces() {
  local name file
  rm -rf "${workspace:?}/src"
  for name; do
    say "generating $name, which this ROS lacks"
    rm -rf "${workspace:?}"/{build,install}/"$name"
    mkdir -p "$workspace/src/$name/msg"
    cp "$interfaces/$name"/*.msg "$workspace/src/$name/msg"
    for file in CMakeLists.txt package.xml; do
      sed "s/@NAME@/$name/" "$interfaces/$file.in" >"$workspace/src/$name/$file"
    done
  done
  colcon_build "$workspace"/src/*
}

# Prints what package.xml names and the sourced ROS lacks. The group `test` adds the tests' packages.
missing_ros_packages() {
  local name prefix prefixes unwanted=test
  [[ " $* " != *" test "* ]] || unwanted=nothing
  IFS=: read -ra prefixes <<<"${AMENT_PREFIX_PATH:-}"
  while read -r name; do
    for prefix in "${prefixes[@]}"; do
      [[ $prefix == "$workspace"/* || ! -f $prefix/share/$name/package.xml ]] || continue 2
    done
    echo "$name"
  done < <(grep -oP "<(?!$unwanted)\\w*depend>\\K[^<]+" "$root/package.xml")
}

# No variant of ROS has all that we need: even the desktop lacks vision_msgs. Where apt cannot
# supply a package of messages, the parts that we use are generated, as they are for the wheels.
install_ros_packages() {
  local name missing=(tf2_msgs vision_msgs) debs
  if [[ $ros == sourced ]]; then
    mapfile -t missing < <(missing_ros_packages "$@")
    debs=("${missing[@]/#/ros-$ROS_DISTRO-}")
    if ((${#missing[@]})) && [[ ${AMENT_PREFIX_PATH:-}: == */opt/ros/$ROS_DISTRO:* ]] &&
      ! is_done interfaces "${missing[*]} $(interface_inputs)"; then
      apt_install "${debs[@]//_/-}" || say "apt could not install ${debs[*]//_/-}"
      mapfile -t missing < <(missing_ros_packages "$@")
    fi
  fi
  ((${#missing[@]})) || return 0
  for name in "${missing[@]}"; do
    [[ -d $interfaces/$name ]] ||
      fail "the sourced ROS lacks ${missing[*]}. Install them, source it and run this again."
  done
  step interfaces "${missing[*]} $(interface_inputs)" build_interfaces "${missing[@]}"
}

# locked COMMAND...: runs it with its talk on stderr, while no other set-up of this clone runs.
locked() {
  local lock
  exec {lock}<"$root"
  flock --nonblock "$lock" || { say "waiting for another set-up of this clone"; flock "$lock"; }
  "$@" >&2 </dev/null
  flock --unlock "$lock"
  exec {lock}<&-
}

install_missing() {
  local group files pins
  is_done made "$root" || make_venv
  [[ " $* " != *" test "* ]] || install_test_tools
  [[ " $* " != *" training "* ]] || install_training_tools
  [[ -z ${SELFTALK_TORCH:-} ]] || keeps_torch ||
    step torch "$SELFTALK_TORCH $(cksum <"$root/requirements/torch.txt")" install_torch "$SELFTALK_TORCH"
  for group in "" "$@"; do
    # Each group comes with the base pins, so that it cannot displace them.
    files=(runtime.txt formats.txt colcon.txt "ros-$ros.txt" ${group:+"$group.txt"})
    pins=$(cd "$root/requirements" && cat torch.txt "${files[@]}" | cksum)
    step "pip-${group:-base}" "$pins" install_libraries "${files[@]}"
  done
  activate_venv
  install_ros_packages "$@"
  step build "$(build_inputs)" build
}

# set_up GROUP...: does what is missing, with requirements/GROUP.txt, and activates the result.
set_up() {
  locked install_missing "$@"
  set +u  # colcon's scripts read unset variables
  # shellcheck source=/dev/null
  COLCON_PYTHON_EXECUTABLE=$venv/bin/python source "$workspace/install/local_setup.bash"
  set -u
}

# The demo and the tests must neither hear nor disturb a robot on the same network.
stay_on_this_machine() {
  export ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST GZ_IP=127.0.0.1
  [[ ${ROS_DISTRO:-} != humble ]] || export ROS_LOCALHOST_ONLY=1
}
