"""The `selftalk` lifecycle node: configuring loads the models, activating starts the talk."""

from __future__ import annotations

import gc
import sys
import threading
import time
import traceback
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType  # type: ignore[attr-defined, unused-ignore]
from rclpy.lifecycle import LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter

from selftalk_ros.audio.piper import fetch_voice
from selftalk_ros.audio.speaker import Speaker
from selftalk_ros.core.errors import SelfTalkError, SettingError, Warn
from selftalk_ros.core.settings import Settings
from selftalk_ros.memory.journal.location import journal_path
from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.models.heap import release_free_memory
from selftalk_ros.ros.camera import Camera
from selftalk_ros.ros.detections import ScenePublisher
from selftalk_ros.ros.diagnostics import (
    ERROR,
    OK,
    WARN,
    Diagnostics,
    Health,
    journal_health,
    model_health,
    speaker_health,
)
from selftalk_ros.ros.geometry import GeometryInputs
from selftalk_ros.ros.libraries import needing_libraries
from selftalk_ros.ros.lifecycle import ManagedNode
from selftalk_ros.ros.objects import ObjectPublisher
from selftalk_ros.ros.outputs import Outputs
from selftalk_ros.ros.parameters import (
    changed_settings,
    check_clock_change,
    declare_settings,
    simulated,
)
from selftalk_ros.ros.services import Services
from selftalk_ros.runtime.companion import Companion
from selftalk_ros.runtime.pipeline import Pipeline
from selftalk_ros.runtime.requests import Requests

if TYPE_CHECKING:
    from selftalk_ros.models.transcriber import Transcriber
    from selftalk_ros.web.server import Page

Loader: TypeAlias = Callable[[Settings, MemoryStore, Warn], Pipeline]

CHECK_PERIOD = 0.25  # seconds
REPORT_PERIOD = 1.0
RELEASE_TRIES = 10
LAST_THOUGHT = 60.0  # seconds that a transition waits for a model call from before deactivating


@dataclass
class _Activation:
    companion: Companion
    speaker: Speaker
    over: bool = False


class CompanionNode(ManagedNode):
    def __init__(self, load: Loader) -> None:
        super().__init__("selftalk")
        self.settings = declare_settings(self)
        self._load = load
        self._transcriber: Transcriber | None = None
        self._lost = False
        self._fault: str | None = None
        self._requests = Requests()
        self._page: Page | None = None
        self._geometry: tuple[MemoryStore, GeometryInputs] | None = None
        self._latest: _Activation | None = None
        self._watched: tuple[_Activation, Camera] | None = None
        self._handover = threading.Lock()  # between a transition's thread and the executor's
        self._outputs = Outputs(self)
        self._scenes = ScenePublisher(self)
        self._diagnostics = Diagnostics(self)
        self.add_on_set_parameters_callback(self._on_parameters)
        self._objects = ObjectPublisher(self)
        Services(self, self._requests)
        # The node's own clock may be simulated: stopped, absent, or jumping back.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(CHECK_PERIOD, self._check_inputs, clock=steady)
        self.create_timer(REPORT_PERIOD, self._report, clock=steady)

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._requests.loading = True
        loaded = self._attempt(self._load_models)
        self._requests.loading = False
        if not loaded:
            self._unload_models()
            return TransitionCallbackReturn.FAILURE
        return super().on_configure(state)

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        if not self._attempt(self._start_talking):
            return TransitionCallbackReturn.FAILURE
        return super().on_activate(state)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.fall_silent()
        return super().on_deactivate(state)

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._unload_models()
        return super().on_cleanup(state)

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._unload_models()
        return super().on_shutdown(state)

    def fall_silent(self) -> None:
        with self._handover:
            if self._latest and not self._latest.over:
                self._latest.over = True
                self._requests.companion = None
                self._latest.companion.stop(timeout=0.5)
                self._latest.speaker.close()

    def destroy_node(self) -> None:
        if self._watched:
            self._watched[1].close()
            self._watched = None
        super().destroy_node()

    def close_memory(self) -> bool:
        """False if, since the node started, anything that it was to remember has been lost."""
        store, self._requests.store = self._requests.store, None
        if store and (lost := store.close()):
            self.get_logger().error(lost)
            self._lost = True
        return not self._lost

    def _attempt(self, job: Callable[[], None]) -> bool:
        """Logs the cause of a failure, which rclpy would swallow."""
        self._fault = None
        try:
            with self.interruptible(), needing_libraries():
                job()
        except Exception as error:
            self._fault = str(error) if isinstance(error, SelfTalkError) else traceback.format_exc()
            self.get_logger().error(self._fault)
        return self._fault is None

    def _load_models(self) -> None:
        settings = self.settings
        self.get_logger().info("Loading the models.")
        path = journal_path(settings.journal, self.get_namespace(), simulated(self))
        self._requests.store = store = MemoryStore(path, settings, self._warn)
        if settings.web:
            self._open_page()
        pipeline = self._load(settings, store, self._warn)
        pipeline.on_scene = lambda scene: self._scenes.detections(scene, self.settings.rotate)
        pipeline.on_events = self._scenes.events
        if settings.listen:
            from selftalk_ros.models.transcriber import load_transcriber

            self._transcriber = load_transcriber(pipeline.models.device)
        # Named only now: a server's URL with a password in it has been refused by then.
        self.get_logger().info(f"Loaded the model {settings.model!r}.")
        if settings.speak:
            with suppress(SelfTalkError):  # the first sentence reports a missing voice
                fetch_voice(settings.voice)
        self._requests.pipeline = pipeline

    def _open_page(self) -> None:
        from selftalk_ros.web.server import Page

        self._page = Page(self._requests, self.settings.web_host, self.settings.web_port)
        if self._page.fault:
            self.get_logger().error(self._page.fault)
        else:  # not through the log: /rosout is open to the network, and is recorded in bags
            print(f"The live page is at {self._page.link}", file=sys.stderr, flush=True)

    def _unload_models(self) -> None:
        self.fall_silent()
        with self.interruptible():  # the thinking thread and the subscription both hold the models
            if self._latest:
                self._latest.companion.stop(LAST_THOUGHT)
            while self._watched:
                time.sleep(CHECK_PERIOD / 5)
        if self._page:
            self._page.close()
        self.close_memory()
        models = weakref.ref(self._requests.pipeline or self)
        self._requests.pipeline = self._transcriber = self._latest = self._page = None
        gc.unfreeze()  # the store is older than the import of torch
        for _ in range(RELEASE_TRIES):  # a callback on another thread may hold them for a moment
            gc.collect()
            if models() in (None, self):
                break
            time.sleep(CHECK_PERIOD / 5)
        release_free_memory()  # or the process keeps the freed weights' memory
        if torch := sys.modules.get("torch"):
            torch.cuda.empty_cache()

    def _start_talking(self) -> None:
        if (pipeline := self._requests.pipeline) is None:
            raise SelfTalkError("No model is loaded. Configure the node first.")
        if self._latest and not self._latest.companion.stop(LAST_THOUGHT):
            raise SelfTalkError("The models are still busy with an earlier view. Try again.")
        with self._handover:
            speaker = Speaker(self.settings, self._warn)
            publish = self._outputs.publish
            companion = Companion(pipeline, self.settings, speaker, publish, self._warn)
            if self._transcriber:
                from selftalk_ros.audio.listener import Listener

                companion.listener = Listener(
                    *(self.settings, self._transcriber, companion.gate, companion.hear),
                    *(lambda: speaker.busy, self._warn),
                )
            self._requests.companion = companion
            companion.start()
            self._latest = _Activation(companion, speaker)

    @property
    def _active(self) -> _Activation | None:
        latest = self._latest
        return latest if latest and not latest.over else None

    def _check_inputs(self) -> None:
        """Subscriptions are made and ended here, on the executor's thread, where that is safe."""
        self._check_geometry()
        self._check_camera()

    def _check_geometry(self) -> None:
        store = self._requests.store
        if self._geometry and self._geometry[0] is not store:
            self._geometry[1].close()
            self._geometry = None
        if store and not self._geometry:
            self._geometry = store, GeometryInputs(self, self.settings, store.new_run)
        if self._geometry:
            self._geometry[1].check()

    def _check_camera(self) -> None:
        active = self._active
        if self._watched and self._watched[0] is not active:
            self._watched[1].close()
            self._watched = None
        if self._watched:
            self._watched[1].check()
        elif active and self._geometry:
            camera = Camera(self, self.settings, active.companion.offer, self._geometry[1].at)
            self._watched = active, camera
            self.get_logger().info(f"Watching {camera.topic}.")

    def _report(self) -> None:
        if self._watched and self._watched[0] is self._active:
            active, camera = self._watched
            status = active.companion.status()
            parts = {
                "camera": self._diagnostics.camera(camera, status),
                "model": model_health(self.settings, status),
                "speaker": speaker_health(
                    self.settings, self._requests.muted, active.speaker.fault
                ),
            }
            if listener := active.companion.listener:
                parts["microphone"] = Health(
                    WARN if listener.fault else OK, listener.fault or "Listening"
                )
        else:
            parts = dict.fromkeys(("camera", "model", "speaker"), Health(OK, self.state))
            if self._fault:
                parts["model"] = Health(ERROR, self._fault)
        if store := self._requests.store:
            parts["journal"] = journal_health(store)
            self._objects.update(store.objects)
        if self._geometry:
            parts["pose"] = self._geometry[1].health()
        if page := self._page:
            parts["page"] = Health(ERROR if page.fault else OK, page.fault or page.address)
        self._diagnostics.publish(parts, self._active is not None)

    def _warn(self, message: str) -> None:
        self.get_logger().warning(message)

    def _on_parameters(self, changes: Sequence[Parameter]) -> Any:
        with self._handover:
            try:
                loaded = self.state != "unconfigured"
                if loaded:
                    check_clock_change(self, self.settings, changes)
                self.settings = changed_settings(self.settings, changes, loaded)
            except SettingError as error:
                self._warn(f"Refused a parameter: {error}")
                return SetParametersResult(successful=False, reason=str(error))
            if active := self._active:
                active.companion.settings = self.settings
        return SetParametersResult(successful=True)
