"""What the node publishes of the scene, and how it is talked to."""

import cv2
import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from fakes import photo, thing
from rcl_interfaces.msg import Log
from robot import INSTALLED, raw, scene
from std_msgs.msg import String
from vision_msgs.msg import Detection2DArray

from selftalk_ros.core.frame import Frame
from selftalk_ros.core.scene import Scene
from selftalk_ros.geometry.rotation import rotate
from selftalk_ros.msg import Event
from selftalk_ros.ros.detections import detections_message
from selftalk_ros.srv import Ask, Tell


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_detection_is_in_the_pixels_of_the_cameras_own_picture(degrees):
    picture = np.zeros((100, 200, 3), np.uint8)
    picture[10:30, 40:100] = 255
    upright = rotate(picture, degrees)
    (rows, columns), (height, width) = upright[..., 0].nonzero(), upright.shape[:2]
    box = columns.min() / width, rows.min() / height
    cup = thing("cup", (*box, (columns.max() + 1) / width, (rows.max() + 1) / height))
    seen = Scene(Frame(upright, "eye", 5), things=(cup, thing("door", None)))
    [detection] = detections_message(seen, degrees).detections
    found, centre = detection.bbox, detection.bbox.center.position
    assert (centre.x, centre.y, found.size_x, found.size_y) == pytest.approx((70, 20, 60, 20))
    assert (detection.id, detection.header.frame_id) == (str(cup.id), "eye")


def test_the_real_models_see_a_thing_go(start, film):
    companion = start(INSTALLED, questions=1)
    companion.says("Watching", 300)
    detections = companion.listen(Detection2DArray, "detections")
    events = companion.listen(Event, "events")
    empty = photo("stereo_motorcycle")
    with_cat = empty.copy()
    outline = cv2.ellipse(np.zeros((240, 320), np.uint8), ((160, 120), (300, 230), 0), 1, -1) > 0
    with_cat[240:, 320:][outline] = photo("chelsea")[::2, ::2][outline]
    camera = film(companion.topic, raw(with_cat, "eye"))

    def cats():
        found = (each for message in detections for each in message.detections)
        return [each for each in found if each.results[0].hypothesis.class_id == "cat"]

    companion.wait(lambda: len(cats()) > 5 and companion.exchanges, 120)
    assert len({each.id for each in cats()}) == 1
    assert cats()[0].bbox.center.position.x > 320
    assert not events
    _, read_back, ending = companion.watch("keep an eye on the cat")
    assert "the cat moves or leaves" in read_back
    camera.message = raw(empty, "eye")
    fired, event = companion.wait(lambda: events[1:] and events, 60)
    companion.wait(ending.done)
    assert (ending.result().status, ending.result().result.event) == (
        GoalStatus.STATUS_SUCCEEDED,
        fired,
    )
    assert (fired.kind, fired.label, fired.id) == ("watch", "the cat moves or leaves", event.id)
    assert (event.kind, event.label, str(event.id)) == (Event.GONE, "cat", cats()[0].id)
    companion.wait(lambda: "What was I watching for?" in [e.question for e in companion.exchanges])


def test_it_replies_to_what_is_told_and_to_what_is_heard_with_its_name(companion, film):
    film(companion.topic, raw(scene("blue"), "chat"))
    companion.talks_about("chat")
    told = companion.call(Tell, "tell", text="what colour is the wall")
    assert (told.success, told.intent, told.exchange.answer) == (True, "question", "blue")
    assert companion.call(Tell, "tell", text="be quiet").intent == "quiet"
    assert companion.health("speaker")[0].message == "Muted"

    heard = companion.robot.node.create_publisher(String, f"{companion.name}/heard", 10)
    companion.wait(heard.get_subscription_count)
    for words in ("I would like a large latte", "Robot, what colour is the door?"):
        heard.publish(String(data=words))
    companion.wait(lambda: "door" in companion.exchanges[-1].question)
    assert not any("latte" in each.question for each in companion.exchanges)
    companion.robot.node.destroy_publisher(heard)


def test_nothing_said_or_asked_reaches_the_log(start, film, tmp_path):
    companion = start(journal="none")
    rosout = companion.listen(Log, "/rosout")
    film(companion.topic, raw(scene(), "shows-zebra"))
    companion.talks_about("shows-zebra")
    assert companion.call(Ask, "ask", question="What colour is the giraffe?").success
    companion.set(rotate=45)  # a line that is logged after them
    companion.wait(lambda: any("Refused" in each.msg for each in rosout))
    files = [path.read_text() for path in tmp_path.rglob("*.log")]
    assert len(files) >= 2, "the terminal's and ROS's own"
    logged = " ".join([*files, *(each.msg for each in rosout)])
    assert "zebra" not in logged and "giraffe" not in logged


def test_a_failed_configure_keeps_no_model(start):
    companion = start(autostart=False, model="then-fails", listen=True)
    assert not companion.change("configure")
    companion.says("The models were freed")
