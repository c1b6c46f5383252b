"""RGB-D recordings for tests: a rendered room, or a real walk, as the messages of a robot."""

import gzip
import struct
from dataclasses import dataclass

import cv2
import numpy as np
from bags import START, STORE, header, write_messages
from scipy.spatial.transform import Rotation

from selftalk_ros.sources.messages import CAMERA_INFO, COMPRESSED, IMAGE

TF = "tf2_msgs/msg/TFMessage"
OPTICAL = "camera_optical"
BALL, RADIUS = np.array([2.5, 0.4, 0.7]), 0.25
WIDTH, HEIGHT = 160, 120
K = np.array([[140.0, 0, 83], [0, 138, 57], [0, 0, 1]])


def rigid(position=(0, 0, 0), angles=(0, 0, 0)):
    """A 4x4 matrix, from roll, pitch and yaw in degrees."""
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("xyz", angles, degrees=True).as_matrix()
    matrix[:3, 3] = position
    return matrix


LENS = rigid(angles=(-90, 0, -90))
MOUNT = rigid((0.1, 0, 0.5))
STATIC = [("base_link", "camera_link", MOUNT), ("camera_link", OPTICAL, LENS)]


def make(kind, *fields):
    return STORE.types[kind if "/" in kind else f"geometry_msgs/msg/{kind}"](*fields)


def _parts(matrix, point):
    turn = Rotation.from_matrix(matrix[:3, :3]).as_quat()
    return make(point, *matrix[:3, 3]), make("Quaternion", *turn)


def transforms(stamp_ns, links):
    """Each link is a parent, a child and a matrix."""
    stamped = [
        (header(parent, stamp_ns), child, make("Transform", *_parts(matrix, "Vector3")))
        for parent, child, matrix in links
    ]
    return make(TF, [make("TransformStamped", *each) for each in stamped])


def pose(stamp_ns, frame_id, matrix):
    """As slam_toolbox and AMCL send it."""
    sure = make("PoseWithCovariance", make("Pose", *_parts(matrix, "Point")), np.zeros(36))
    return make("PoseWithCovarianceStamped", header(frame_id, stamp_ns), sure)


def image(stamp_ns, samples, encoding, frame_id=OPTICAL):
    data, size = np.frombuffer(samples.tobytes(), np.uint8), samples.shape[:2]
    return make(IMAGE, header(frame_id, stamp_ns), *size, encoding, 0, samples[0].nbytes, data)


def camera_info(k=K, size=(WIDTH, HEIGHT), frame_id=OPTICAL):
    whole = make("sensor_msgs/msg/RegionOfInterest", 0, 0, 0, 0, False)
    matrices = np.zeros(5), k.ravel(), np.eye(3).ravel(), np.c_[k, np.zeros(3)].ravel()
    return make(CAMERA_INFO, header(frame_id, 0), *size[::-1], "plumb_bob", *matrices, 0, 0, whole)


def depth_image(stamp_ns, metres, form="16UC1", frame_id=OPTICAL):
    """`form` is an encoding, or a format of compressedDepth. NaN marks the holes."""
    if form == "32FC1":
        return image(stamp_ns, metres.astype(np.float32), form, frame_id)
    scale, offset = 10100.0, -1009.0
    counts = scale / metres + offset if form.startswith("32") else 1000 * metres
    counts = np.nan_to_num(counts).round().clip(0, 65535).astype(np.uint16)
    if ";" not in form:
        return image(stamp_ns, counts, form, frame_id)
    data = _rvl(counts) if form.endswith("rvl") else cv2.imencode(".png", counts)[1].tobytes()
    if "Depth" in form:
        data = struct.pack("<iff", 0, scale, offset) + data
    return make(COMPRESSED, header(frame_id, stamp_ns), form, np.frombuffer(data, np.uint8))


def zstd(raw, pack=gzip.compress):
    """An Image as image_transport's zstd plug-in sends it. Jazzy's packs with gzip."""
    fields = raw.height, raw.width, raw.is_bigendian, raw.step, len(raw.encoding)
    data = struct.pack("<IIBII", *fields) + raw.encoding.encode() + pack(raw.data.tobytes())
    return make(COMPRESSED, raw.header, "zstd", np.frombuffer(data, np.uint8))


def _rvl(counts):
    flat, numbers, last = counts.ravel().astype(int), [], 0
    begins = np.flatnonzero((flat[1:] == 0) & (flat[:-1] != 0)) + 1
    for run in np.split(flat, begins):
        depths = run[run > 0].tolist()
        numbers += [len(run) - len(depths), len(depths)]
        for each in depths:
            numbers.append(2 * (each - last) if each >= last else 2 * (last - each) - 1)
            last = each
    digits = ""
    for number in numbers:
        *more, final = reversed(f"{number:o}")
        digits += "".join(f"{int(each) + 8:x}" for each in more) + final
    digits += "0" * (-len(digits) % 8)
    words = np.frombuffer(bytes.fromhex(digits), ">u4").astype("<u4")
    return struct.pack("<II", *counts.shape[::-1]) + words.tobytes()


def render(camera, k=K, size=(WIDTH, HEIGHT)):
    """The colour and the depth of a red ball before a grey wall. `camera` is the optical pose."""
    columns, rows = np.meshgrid(*map(np.arange, size))
    rays = np.dstack([columns, rows, np.ones_like(rows)]) @ (camera[:3, :3] @ np.linalg.inv(k)).T
    offset = BALL - camera[:3, 3]
    square, along = (rays**2).sum(axis=2), rays @ offset
    reach = along**2 - square * (offset @ offset - RADIUS**2)
    ball = (along - np.sqrt(reach.clip(0))) / square
    depth = np.where(reach > 0, ball, (5 - camera[0, 3]) / rays[..., 0])
    depth[:4] = np.nan
    return np.where(reach[..., None] > 0, (255, 0, 0), 128).astype(np.uint8), depth


def ball_error(frame):
    """Metres from the ball's surface to the worst of most of the red pixels, or None."""
    geometry = frame.geometry
    if geometry.depth is None or not geometry.camera or not geometry.intrinsics:
        return None
    red = cv2.erode((frame.pixels[..., 0] > 200).astype(np.uint8), np.ones((7, 7)))
    spots = (np.argwhere(red)[:, ::-1] + 0.5) / red.shape[::-1]
    columns, rows = (spots * geometry.depth.shape[::-1]).astype(int).T
    flat = (spots - geometry.intrinsics[2:]) / geometry.intrinsics[:2]
    points = np.c_[flat, np.ones(len(flat))] * geometry.depth[rows, columns, None]
    world = Rotation.from_quat(geometry.camera.orientation).apply(points) + geometry.camera.position
    return np.nanpercentile(np.abs(np.linalg.norm(world - BALL, axis=1) - RADIUS), 90)


def driving(seconds):
    """Where the robot is in the map."""
    return rigid((0.3 * seconds, 0.1 * seconds, 0), (0, 0, 12 * np.sin(2 * seconds)))


@dataclass
class Drive:
    """A robot that drives towards the ball. Its messages are (topic, time recorded, message)."""

    frames: int = 8
    depth: str = "16UC1"
    depth_topic: str = "/camera/depth/image_raw"
    depth_offset: float = 0.0
    """Seconds by which the depth is taken later than the colour."""
    correction: np.ndarray = None

    def messages(self):
        correction = rigid((1, -2, 0), (0, 0, 30)) if self.correction is None else self.correction
        yield "/tf_static", 0, transforms(0, STATIC)
        for time_ns in range(0, (self.frames + 2) * 2 * 10**8, 2 * 10**7):
            odometry = np.linalg.inv(correction) @ driving(time_ns / 1e9)
            links = [("map", "odom", correction), ("odom", "base_link", odometry)]
            yield "/tf", time_ns, transforms(START + time_ns, links)
        for time_ns in range(10**7, self.frames * 2 * 10**8, 2 * 10**8):
            colour, _ = render(driving(time_ns / 1e9) @ MOUNT @ LENS)
            yield "/camera/color/image_raw", time_ns, image(START + time_ns, colour, "rgb8")
            yield "/camera/color/camera_info", time_ns, camera_info()
            time_ns += round(self.depth_offset * 1e9)
            _, metres = render(driving(time_ns / 1e9) @ MOUNT @ LENS)
            yield self.depth_topic, time_ns, depth_image(START + time_ns, metres, self.depth)


def serialise(message):
    return bytes(STORE.serialize_cdr(message, message.__msgtype__))


def rgbd_bag(path, messages, format="mcap"):
    ordered = sorted(messages, key=lambda each: each[1])
    rows = ((topic, it.__msgtype__, time_ns, serialise(it)) for topic, time_ns, it in ordered)
    return write_messages(path, format, rows)


def walk_messages(folder, depth="16UC1", step=1, count=None):
    """A folder of color/, depth/, K.txt and poses.txt, at one frame a second, in its own world."""
    k = np.loadtxt(folder / "K.txt")
    yield "/tf_static", 0, transforms(0, STATIC)
    for second, line in enumerate((folder / "poses.txt").read_text().splitlines()[:count:step]):
        name, *numbers = line.split()
        time_ns, stamp_ns = second * 10**9, START + second * 10**9
        robot = np.array(numbers, float).reshape(4, 4) @ np.linalg.inv(MOUNT @ LENS)
        links = [("map", "odom", np.eye(4)), ("odom", "base_link", robot)]
        yield "/tf", time_ns, transforms(stamp_ns, links)
        colour = cv2.imread(str(folder / "color" / f"{name}.jpg"))
        metres = cv2.imread(str(folder / "depth" / f"{name}.png"), cv2.IMREAD_UNCHANGED) / 1000
        metres[metres == 0] = np.nan
        yield "/camera/color/camera_info", time_ns, camera_info(k, colour.shape[1::-1])
        yield "/camera/depth/image_raw", time_ns, depth_image(stamp_ns, metres, depth)
        yield "/camera/color/image_raw", time_ns, image(stamp_ns, colour, "bgr8")
