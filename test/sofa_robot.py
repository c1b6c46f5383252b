"""The real parser, talker and store over scripted models, for a person to talk with."""

from dataclasses import replace

from fakes import photo, pipeline, scripted, thing

from selftalk_ros.core.frame import Frame
from selftalk_ros.core.settings import Settings
from selftalk_ros.memory.store import MemoryStore
from selftalk_ros.perception.relations import ground_of
from selftalk_ros.perception.tracks import Track
from selftalk_ros.talk.request import Request

ANSWERS = {
    "What color is the backpack?": ("red", 0.9),
    "What color is the sofa?": ("tan", 0.9),
    "What color is the saucer?": ("white", 0.9),
    "What is in the cup?": ("tea", 0.9),
    "What is in my cup?": ("tea", 0.9),
    "Is the door open?": ("no", 0.9),
    "How many chairs are there?": ("2", 0.9),
}
SEEN = ["backpack", "sofa", "saucer", "cup", "tea", "door", "chair", "chairs"]


class Robot:
    """It looks at a backpack on a sofa."""

    def __init__(self, path):
        self.store = MemoryStore(path, Settings(), print)
        self.pipeline = pipeline(scripted(ANSWERS, SEEN), self.store)
        self.conversation = self.pipeline.conversation
        self.sofa = thing("sofa", (0.05, 0.3, 0.95, 0.95))
        self.backpack = thing("backpack", (0.35, 0.3, 0.65, 0.6))
        self.see(photo("coffee"), self.sofa, self.backpack)

    def see(self, pixels, *things, **more):
        scene = self.pipeline.look(Frame(pixels.copy()))
        scene = replace(scene, things=things, confirmed=True, examined=True, **more)
        moment = self.store.objects.moment(scene)
        tracks = [replace(Track.of(each, scene, moment), listed=True) for each in things]
        on = [ground_of(each, scene) for each in things]
        self.store.objects.keep(
            replace(track, grounds={ground[1].id: 1.0} if ground else {})
            for track, ground in zip(tracks, on, strict=True)
            if not (track.human or self.store.objects.get(track.id))
        )
        self.scene = self.store.observe(scene)

    def turn(self, *request):
        return self.conversation.reply(Request(*request), self.scene)

    def says(self, *texts):
        return [self.turn(text) for text in texts][-1].exchange.utterance

    def answers(self, *texts):
        return [self.turn(text) for text in texts][-1].exchange.answer

    @property
    def taught(self):
        return [each.value for each in self.store.lessons()]
