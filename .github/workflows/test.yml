name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  PIP_NO_CACHE_DIR: "1" # torch would otherwise take the runner's disk twice over

jobs:
  stock-ros:
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy]
    runs-on: ubuntu-24.04
    container:
      image: ros:${{ matrix.distro }}-ros-base
      options: --init --shm-size=1g
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      # Only a trial: the scripts must install what is missing, as they do for a user.
      - name: Check that rosdep knows all that package.xml names
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          apt-get update
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install --simulate --from-paths . --ignore-src --rosdistro "$ROS_DISTRO" -y
      - name: Build and test
        run: |
          # shellcheck source=/dev/null
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          .ci/run

  python-3-10:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test --python3.10

  no-ros:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
