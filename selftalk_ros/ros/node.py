"""The `selftalk` lifecycle node: configuring loads the models, activating starts the talk."""

from __future__ import annotations

import gc
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType  # type: ignore[attr-defined, unused-ignore]
from rclpy.lifecycle import LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter

from selftalk_ros.audio.piper import prefetch_voice
from selftalk_ros.core.errors import SelfTalkError, SettingError, Warn
from selftalk_ros.core.scene import Scene
from selftalk_ros.core.settings import Settings
from selftalk_ros.memory.journal.location import journal_path
from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.models.heap import release_free_memory
from selftalk_ros.ros.activation import Activation
from selftalk_ros.ros.detections import ScenePublisher
from selftalk_ros.ros.diagnostics import ERROR, OK, Diagnostics, Health, journal_health
from selftalk_ros.ros.geometry import GeometryInputs
from selftalk_ros.ros.libraries import needing_libraries
from selftalk_ros.ros.lifecycle import ManagedNode
from selftalk_ros.ros.objects import ObjectPublisher
from selftalk_ros.ros.outputs import Outputs
from selftalk_ros.ros.parameters import changed_settings, declare_settings, simulated
from selftalk_ros.ros.services import Services
from selftalk_ros.ros.watching import WatchAction
from selftalk_ros.runtime.companion import Companion
from selftalk_ros.runtime.pipeline import Pipeline
from selftalk_ros.runtime.requests import Requests

if TYPE_CHECKING:
    from selftalk_ros.models.transcriber import Transcriber
    from selftalk_ros.web.server import Page

Loader: TypeAlias = Callable[[Settings, MemoryStore, Warn], Pipeline]

CHECK_PERIOD = 0.25  # seconds
REPORT_PERIOD = 1.0
LAST_THOUGHT = 60.0  # seconds that a transition waits for a model call from before deactivating


class CompanionNode(ManagedNode):
    def __init__(self, load: Loader) -> None:
        super().__init__("selftalk")
        self.settings = declare_settings(self)
        self._load, self._warn = load, self.get_logger().warning
        self._transcriber: Transcriber | None = None
        self._lost = False
        self._fault: str | None = None
        self._requests = Requests()
        self._page: Page | None = None
        self._geometry: GeometryInputs | None = None
        self._active: Activation | None = None
        self._former: Companion | None = None  # deactivated, but perhaps still in a model call
        self._handover = threading.Lock()  # between a transition's thread and the executor's
        self._scenes = ScenePublisher(self)
        self._outputs = Outputs(self, self._scenes)
        self._diagnostics = Diagnostics(self)
        self.add_on_set_parameters_callback(self._on_parameters)
        self._objects = ObjectPublisher(self)
        Services(self, self._requests)
        self._action = WatchAction(self, self._requests)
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
            active, self._active, self._requests.companion = self._active, None, None
        if active:
            self._former = active.companion
            active.close()
            self._action.end_watches()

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
        self._geometry = GeometryInputs(self, settings, store.new_run)
        if settings.web:
            self._open_page()
        pipeline = self._load(settings, store, self._warn)
        pipeline.on_scene = lambda scene: self._scenes.detections(scene, self.settings.rotate)
        pipeline.on_events = self._on_events
        if settings.listen:
            from selftalk_ros.models.transcriber import load_transcriber

            self._transcriber = load_transcriber(pipeline.models.device)
        # Named only now: a server's URL with a password in it has been refused by then.
        self.get_logger().info(f"Loaded the model {settings.model!r}.")
        prefetch_voice(settings)
        self._requests.pipeline = pipeline

    def _on_events(self, scene: Scene) -> None:
        self._scenes.events(scene)
        self._action.on_events(scene)

    def _open_page(self) -> None:
        from selftalk_ros.web.server import Page

        self._page = Page(self._requests, self.settings.web_host, self.settings.web_port)
        if self._page.fault:
            self.get_logger().error(self._page.fault)
        else:  # not through the log: /rosout is open to the network, and is recorded in bags
            print(f"The live page is at {self._page.link}", file=sys.stderr, flush=True)

    def _unload_models(self) -> None:
        self.fall_silent()
        with self.interruptible():
            self._await_last_thought()
        with self._handover:
            if self._geometry:
                self._geometry.close()
            self._requests.pipeline = self._transcriber = self._former = self._geometry = None
        if self._page:
            self._page.close()
            self._page = None
        self.close_memory()
        gc.unfreeze()  # the store is older than the import of torch
        gc.collect()
        release_free_memory()  # or the process keeps the freed weights' memory
        if torch := sys.modules.get("torch"):
            torch.cuda.empty_cache()

    def _await_last_thought(self) -> bool:
        return not self._former or self._former.stop(LAST_THOUGHT)

    def _start_talking(self) -> None:
        if not (self._requests.pipeline and self._geometry):
            raise SelfTalkError("No model is loaded. Configure the node first.")
        if not self._await_last_thought():
            raise SelfTalkError("The models are still busy with an earlier view. Try again.")
        with self._handover:
            self._active = Activation(
                *(self, self.settings, self._requests.pipeline, self._transcriber),
                *(self._outputs, self._geometry.at),
            )
            self._requests.companion = self._active.companion

    def _check_inputs(self) -> None:
        self._action.check()
        with self._handover:
            if self._geometry:
                self._geometry.check()
            if self._active:
                self._active.camera.check()

    def _report(self) -> None:
        with self._handover:
            parts = self._active.health(self._requests.muted) if self._active else {}
        if not parts:
            parts = dict.fromkeys(("camera", "model", "speaker"), Health(OK, self.state))
            if self._fault:
                parts["model"] = Health(ERROR, self._fault)
        if store := self._requests.store:
            parts["journal"] = journal_health(store)
            self._objects.update(store)
        if geometry := self._geometry:
            parts["pose"] = geometry.health()
        if page := self._page:
            parts["page"] = Health(ERROR if page.fault else OK, page.fault or page.address)
        self._diagnostics.publish(parts, self._active is not None)

    def _on_parameters(self, changes: Sequence[Parameter]) -> Any:
        with self._handover:
            try:
                loaded = self.state != "unconfigured"
                self.settings = changed_settings(self, self.settings, changes, loaded)
            except SettingError as error:
                self._warn(f"Refused a parameter: {error}")
                return SetParametersResult(successful=False, reason=str(error))
            if active := self._active:
                active.companion.settings = self.settings
        return SetParametersResult(successful=True)
