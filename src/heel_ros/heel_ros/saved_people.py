"""The people whom the arbiter saves: by name on request, and its target in case it restarts."""

import time
from pathlib import Path

from heel_msgs.srv import People, Remember

from heel.arbiter import person_store
from heel.arbiter.base import Arbiter
from heel.errors import InputError

_CHECKPOINT_SEC = 2.0


class SavedPeople:
    def __init__(self, arbiter: Arbiter, checkpoint_file: Path) -> None:
        self.checkpoint = person_store.Checkpoint(checkpoint_file)
        self._arbiter = arbiter
        self._saved: tuple[int, bool, float] = (0, False, 0.0)
        """The choice of the last checkpoint, whether it had a person, and when it was made."""

    def update_checkpoint(self) -> None:
        """Call this often. It saves a new choice at once, and then every `_CHECKPOINT_SEC`."""
        choice, had_person, saved_at = self._saved
        now, changed = time.monotonic(), choice != self._arbiter.target.choice
        if changed or not had_person or now - saved_at >= _CHECKPOINT_SEC:
            person = self._arbiter.appearance()
            if changed or person:
                self.checkpoint.save(person)
            self._saved = self._arbiter.target.choice, person is not None, now

    def serve_list(self, request: People.Request, response: People.Response) -> People.Response:
        try:
            if request.discard:
                person_store.discard(request.discard)
                response.message = f"deleted {request.discard}"
            response.names, response.success = person_store.names(), True
        except (InputError, OSError) as error:
            response.message = str(error)
        return response

    def serve_remember(
        self, request: Remember.Request, response: Remember.Response
    ) -> Remember.Response:
        try:
            path = person_store.remember(request.name, self._arbiter.require_appearance())
            response.message, response.success = str(path), True
        except (InputError, OSError) as error:
            response.message = str(error)
        return response
