# The companion for a Jetson, weights included. From the root of the clone:
#   docker build -f deploy/Dockerfile --build-arg JETPACK=6 -t selftalk .
ARG JETPACK=6
# An image with a torch and a torchvision for the board's GPU. JetPack 7: see docs/jetson.md.
ARG BASE=dustynv/pytorch:2.7-r36.4.0

FROM ${BASE} AS jetpack6
ENV ROS_DISTRO=humble

FROM ${BASE} AS jetpack7
ENV ROS_DISTRO=jazzy

# hadolint ignore=DL3006
FROM jetpack${JETPACK}
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
ARG DEBIAN_FRONTEND=noninteractive
ARG APT_SOURCE=1.1.0
ENV LANG=C.UTF-8

# hadolint ignore=DL3008,SC1091
RUN . /etc/os-release \
 && apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates curl \
 && curl -fsSL -o /tmp/source.deb "https://github.com/ros-infrastructure/ros-apt-source/releases/download/${APT_SOURCE}/ros2-apt-source_${APT_SOURCE}.${VERSION_CODENAME}_all.deb" \
 && dpkg -i /tmp/source.deb \
 && apt-get update \
 && apt-get install -y --no-install-recommends \
      "ros-${ROS_DISTRO}-ros-base" "ros-${ROS_DISTRO}-vision-msgs" \
      cmake g++ make python3-dev python3-venv espeak-ng alsa-utils pulseaudio-utils \
 && rm -rf /tmp/source.deb /var/lib/apt/lists/*

COPY . /opt/selftalk_ros
WORKDIR /opt/selftalk_ros
ENV SELFTALK_KEEP_TORCH=1 HF_HOME=/opt/weights
# The bases point pip at indexes and pins of their own. Set-up holds it to their torch alone.
# hadolint ignore=SC1090
RUN . "/opt/ros/${ROS_DISTRO}/setup.bash" \
 && unset PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_CONSTRAINT \
 && PIP_CONFIG_FILE=/dev/null PIP_NO_CACHE_DIR=1 scripts/run selftalk download --listen \
 && chmod -R a+rX /opt/weights \
 && install -d -m 1777 /state

# It runs as whichever user starts it, who has no home or name here.
ENV HOME=/tmp USER=selftalk XDG_STATE_HOME=/state HF_HUB_OFFLINE=1
STOPSIGNAL SIGINT
ENTRYPOINT ["deploy/start"]
CMD []
