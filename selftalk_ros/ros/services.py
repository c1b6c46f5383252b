"""The services by which a person talks to it, and mutes it."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import SetBool

from selftalk_ros.core.errors import SelfTalkError
from selftalk_ros.ros import messages
from selftalk_ros.ros.lifecycle import result_of
from selftalk_ros.runtime.requests import Requests
from selftalk_ros.srv import Ask, Correct, Recall, Tell
from selftalk_ros.talk.request import Request, Turn

_T = TypeVar("_T")


class Services:
    """No callback holds up the executor: each waits for another thread's result."""

    def __init__(self, node: Node, requests: Requests) -> None:
        self._node = node
        self._requests = requests
        group = ReentrantCallbackGroup()
        node.create_service(Tell, "~/tell", self._tell, callback_group=group)
        node.create_service(Ask, "~/ask", self._ask, callback_group=group)
        node.create_service(Correct, "~/correct", self._correct, callback_group=group)
        node.create_service(Recall, "~/recall", self._recall, callback_group=group)
        node.create_service(SetBool, "~/mute", self._mute)
        node.create_subscription(String, "~/heard", self._heard, 10)

    async def _tell(self, request: Any, response: Any) -> Any:
        if turn := await self._turn(lambda: Request(request.text), response):
            response.intent = turn.intent
        return response

    async def _ask(self, request: Any, response: Any) -> Any:
        await self._turn(lambda: Request(request.question, "ask"), response)
        return response

    async def _correct(self, request: Any, response: Any) -> Any:
        await self._turn(lambda: Request(request.text, "correct", request.id), response)
        return response

    async def _recall(self, request: Any, response: Any) -> Any:
        found = await self._serve(
            lambda: self._requests.recall(request.text, request.limit), response
        )
        if found:
            response.message = found.message
            response.observations = [messages.observation(each) for each in found.observations]
        return response

    def _mute(self, request: Any, response: Any) -> Any:
        response.success, response.message = True, self._requests.mute(request.data)
        return response

    def _heard(self, message: Any) -> None:
        companion = self._requests.companion
        if companion and (heard := companion.announcer.gate.admit(message.data)):
            companion.hear(heard)

    async def _turn(self, request: Callable[[], Request], response: Any) -> Turn | None:
        if turn := await self._serve(lambda: self._requests.submit(request()), response):
            response.success = not turn.failure
            response.message = turn.failure or turn.exchange.utterance
            response.exchange = messages.question_answer(turn.exchange)
        return turn

    async def _serve(self, request: Callable[[], Future[_T]], response: Any) -> _T | None:
        try:
            result = await result_of(request(), self._node)
        except Exception as error:  # anything that left a callback would end the node
            response.message = str(error) if isinstance(error, SelfTalkError) else repr(error)
            return None
        response.success = True
        return result
