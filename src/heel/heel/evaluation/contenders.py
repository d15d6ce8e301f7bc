"""What a benchmark can score: a tracker alone, the whole follower, or anything shaped like them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from heel.geometry import Box
from heel.profile import Profile
from heel.trackers import create_tracker
from heel.types import Choice, Estimate, Frame

if TYPE_CHECKING:
    from heel.follower import Detecting


class Contender(Protocol):
    """Each answer is a box or None. Recall and wrong ignore a box whose confidence is 0."""

    def start(self, frame: Frame, box: Box) -> Estimate | None: ...

    def step(self, frame: Frame) -> Estimate | None: ...


Factory = Callable[[], Contender]
"""Makes a new contender for each task. To reach other processes it must pickle."""


class TrackerAlone:
    def __init__(self, name: str, *, seed: int = 0, threads: int = 1) -> None:
        self.tracker = create_tracker(name, seed=seed, threads=threads)

    def start(self, frame: Frame, box: Box) -> Estimate:
        self.tracker.init(frame.image, box)
        return Estimate(box, 1.0)

    def step(self, frame: Frame) -> Estimate:
        return self.tracker.update(frame.image)


class WholeFollower:
    """Trackers, detector, identity, arbiter and controller. It claims every box that it gives.

    `scene` is left out of the appearance model's fit, if it is one that the model was fitted on.
    """

    def __init__(
        self,
        profile: Profile,
        *,
        detection_delay: int = 0,
        scene: str = "",
        detection: "Detecting | None" = None,
    ) -> None:
        # A tracker alone need not load ONNX Runtime.
        from heel.arbiter import create_arbiter
        from heel.arbiter.likelihood import fitted_models
        from heel.follower import Follower

        models = fitted_models(without=scene)
        arbiter = create_arbiter(profile.arbiter, profile.identity, profile.detector, models)
        self.follower = Follower(
            profile, detection_delay=detection_delay, detection=detection, arbiter=arbiter
        )

    def start(self, frame: Frame, box: Box) -> Estimate | None:
        self.follower.choose(Choice(box=box))
        return self.step(frame)

    def step(self, frame: Frame) -> Estimate | None:
        box = self.follower.step(frame).target.box
        return None if box is None else Estimate(box, 1.0)
