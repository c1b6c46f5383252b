"""Asking, correcting and recalling over DDS, and the journal of a running node."""

import json
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml
from commands import invoke, records
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from remembered import ROOMY, entry
from robot import LATCHED, raw, scene

from selftalk_ros.memory.journal.journal import Journal
from selftalk_ros.srv import Ask, Correct, Recall, Tell

CONFIG = Path(__file__).parents[2] / "config"


def at(x, frame="odom", kind=Odometry):
    message = kind()
    message.header.frame_id, message.pose.pose.position.x = frame, float(x)
    return message


def drive(companion, wheels, x):
    """Returns once the node has taken poses from there."""
    wheels.message = at(x)
    before = int(companion.health("pose")[1]["poses"])
    companion.health("pose", lambda _, values: int(values["poses"]) >= before + 2)


def seen(companion, text):
    reply = companion.call(Recall, "recall", text=text)
    assert reply.success, reply.message
    return reply.observations


def test_questions_are_answered_or_refused(companion, film):
    def ask(question):
        return companion.call(Ask, "ask", question=question)

    assert "no frame has come" in ask("What is it?").message
    assert "Nothing has been said" in companion.call(Correct, "correct", text="pot").message
    film(companion.topic, raw(scene("green"), "asked"))
    companion.talks_about("asked")
    assert companion.set(min_gap=3600) == []
    reply = ask("What color is the wall?")
    assert (reply.success, reply.message) == (True, "What color is the wall? green.")
    assert reply.exchange.header.frame_id == "asked"
    companion.wait(lambda: reply.exchange in companion.exchanges)
    for refused, reason in [
        (ask(""), "is empty"),
        (ask("why " * 50_000), "the limit is 300"),
        (companion.call(Correct, "correct", id=2**64 - 1, text="pot"), "not among the latest"),
        (companion.call(Correct, "correct", text=" "), "is empty"),
        (companion.call(Recall, "recall", text="no, it should be dark brown"), "Name a thing"),
    ]:
        assert not refused.success
        assert reason in refused.message
    path = companion.health("journal")[1]["path"]
    assert path.endswith(f"/state/selftalk{companion.name.removesuffix('selftalk')}journal.sqlite")


def test_the_viewers_show_what_the_node_offers(companion):
    node = companion.robot.node
    rviz = yaml.safe_load((CONFIG / "selftalk.rviz").read_text())["Visualization Manager"]
    names = [each["Topic"]["Value"] for each in rviz["Displays"] if "Topic" in each]
    layout = json.loads((CONFIG / "foxglove.json").read_text())
    names += [each for each in json.dumps(layout).split('"') if each.startswith("/selftalk")]
    assert len(names) == 8
    wanted = {name.replace("/selftalk", companion.name) for name in names}
    graph = node.get_topic_names_and_types, node.get_service_names_and_types
    companion.wait(lambda: wanted <= {name for listing in graph for name, _ in listing()})
    for panel, kind in (("CallService!ask", Ask), ("CallService!recall", Recall)):
        assert kind.Request(**json.loads(layout["configById"][panel]["requestPayload"]))


def test_what_it_saw_and_was_taught_outlasts_kill_9_but_its_odometry_does_not(
    start, film, tmp_path
):
    options = {"journal": tmp_path / "journal", "pose_topic": "odom"}

    def from_the_shell(text):
        return records(invoke("recall", text, "--jsonl", "--journal", options["journal"]).stdout)

    first = start(**options)
    wheels = film(first.topic.replace("camera", "odom"), at(2), rate=30)
    first.health("pose", lambda each, _: each.level == DiagnosticStatus.OK)
    camera = film(first.topic, raw(kitchen := scene("red"), "shows-mug"))
    wrong = first.talks_about("shows-mug")
    drive(first, wheels, 5)
    camera.message = raw(scene("green"), "slow")
    first.says("thinking slowly")
    drive(first, wheels, 5)  # so that the frame's stamp has such a pose on either side
    camera.close()  # or the remark would take a later frame that shows the same
    drive(first, wheels, 5)
    drive(first, wheels, 9)
    first.finish_thinking()
    late = first.talks_about("slow")
    assert Journal(options["journal"]).find(late.id).pose.position[0] == pytest.approx(5)

    [mug] = seen(first, "where did you see my cup?")
    assert (mug.thing, mug.has_pose, mug.pose.header.frame_id) == ("mug", True, "odom")
    assert mug.pose.pose.position.x == pytest.approx(2)
    assert from_the_shell("mug")[0]["pose"]["position"][0] == pytest.approx(2)
    taught = first.call(Correct, "correct", id=wrong.id, text="no, that is a kettle")
    assert (taught.exchange.follows, taught.exchange.header) == (wrong.id, wrong.header)
    assert seen(first, "mug") == []

    assert first.set(questions=50) == []
    film(first.topic, raw(scene("blue"), "last"))
    first.wait(lambda: len(first.about("last")) >= 5)
    first.process.kill()
    first.process.wait()
    first.robot.pause(0.5)  # for what was still on its way
    kept = {each.exchange.id for each in Journal(options["journal"]).entries()}
    assert kept >= {each.id for each in first.exchanges}
    assert from_the_shell("kettle")[0]["pose"] is None

    second = start(**options)
    film(second.topic, raw(kitchen, "again"))
    second.talks_about("again")
    assert second.call(Ask, "ask", question="What is it?").exchange.answer == "kettle"
    _, old = seen(second, "kettle")
    assert (old.corrected, old.has_pose, old.pose.pose.position.x) == (True, False, 0)
    assert "has no publisher" in second.health("pose")[0].message


def test_a_latched_pose_holds_and_a_restarted_source_begins_a_new_run(start, film):
    companion = start(pose_topic="pose", use_sim_time=True)
    topic = companion.topic.replace("camera", "pose")
    source = film(topic, at(4, "odom", PoseWithCovarianceStamped), LATCHED, rate=0)
    source.send()
    companion.health("pose", lambda _, values: values["poses"] == "1")
    companion.robot.pause(1.0)
    film(companion.topic, raw(scene(), "shows-lamp"))
    companion.talks_about("shows-lamp")
    assert seen(companion, "lamp")[0].pose.pose.position.x == 4
    _, values = companion.health("journal")
    assert values["path"].endswith("simulated.sqlite")

    assert companion.health("pose")[0].level == DiagnosticStatus.OK
    source.close()
    film(topic, at(0))
    companion.health("journal", lambda _, later: later["run"] != values["run"])
    assert not seen(companion, "lamp")[0].has_pose


def test_it_talks_on_beside_a_journal_that_it_may_not_write(start, film, tmp_path):
    journal = Journal(tmp_path / "journal")
    journal.add([entry()], ROOMY)
    with closing(sqlite3.connect(journal.path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    companion = start(journal=journal.path, pose_topic="not a name")
    film(companion.topic, raw(scene(), "unrecorded"))
    companion.wait(lambda: len(companion.exchanges) == 2)
    status, _ = companion.health("journal", lambda _, values: values["unsaved"] == "2")
    assert status.level == DiagnosticStatus.ERROR
    assert companion.log.count("newer selftalk_ros") == 1
    assert "newer selftalk_ros" in companion.call(Recall, "recall", text="mug").message
    assert "not a topic name" in companion.health("pose")[0].message
    assert companion.change("deactivate")
    assert "not active" in companion.call(Ask, "ask", question="Why?").message


def test_it_owns_up_to_a_lesson_that_it_cannot_save_and_ends_in_failure(start, film, tmp_path):
    companion = start(journal=tmp_path)
    film(companion.topic, raw(scene(), "shows-mug"))
    wrong = companion.talks_about("shows-mug")
    taught = companion.call(Correct, "correct", id=wrong.id, text="no, that is a kettle")
    assert not taught.success
    assert "is not saved" in taught.message
    companion.process.send_signal(signal.SIGINT)
    assert companion.process.wait(30) not in (0, -signal.SIGINT)
    assert "1 lesson" in companion.log


def test_a_command_takes_a_lesson_from_the_running_node(start, film, tmp_path):
    journal = "--journal", tmp_path / "journal"
    companion = start(journal=journal[1])
    film(companion.topic, raw(scene(), "active"))
    companion.talks_about("active")
    told = companion.call(Tell, "tell", text="remember that my keys are in the basket")
    assert (told.success, told.intent) == (True, "teach")
    assert "in the basket" in companion.call(Tell, "tell", text="where are my keys").message
    assert invoke("lessons", "--delete", told.exchange.id, *journal).exit_code == 0
    assert "basket" not in companion.call(Recall, "recall", text="where are my keys").message
