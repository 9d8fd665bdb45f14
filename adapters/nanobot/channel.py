"""Sends a turn through a local trigger that the owner has bound to a chat."""

from contextlib import suppress
from datetime import tzinfo

from adapters.channels.command import run_with_stdin
from adapters.local.install import read_status, section
from adapters.local.owners import MainOwner
from adapters.nanobot.install import TRIGGER_NAME, NanobotInstall, Trigger
from adapters.nanobot.sessions import hold_of, in_force
from adapters.nanobot.storage import open_sessions
from adapters.protocols import SourceError
from triggers.domain.delivery import Answer, FollowUp, Message, Receipt
from triggers.domain.events import nudge_ids
from triggers.domain.readings import Hold, HoldCause

_COMPACT = FollowUp("/compact", after="reply")
_DREAM = FollowUp("/dream", after="compaction")
_QUEUE_TIMEOUT = 120.0  # the command only queues the turn
_NO_TRIGGER = f"the owner's latest chat has no trigger; type /trigger {TRIGGER_NAME} in it"


class TriggerChannel:
    def __init__(
        self,
        install: NanobotInstall,
        owner_ids: tuple[str, ...] | None,
        compact: bool,
        zone: tzinfo | None,
    ) -> None:
        self._install = install
        self._owner_ids = owner_ids
        self._compact = compact
        self._zone = zone

    def follow_ups(self) -> tuple[FollowUp, ...]:
        """Only Dream may write the beliefs, and it reads nothing but compaction summaries."""
        return (_COMPACT, _DREAM) if self._compact else (_DREAM,)

    def send(self, message: Message) -> Receipt:
        is_step = message.text in (step.text for step in self.follow_ups())
        if message.text.lstrip().startswith("/") and not is_step:
            # Some commands never finish in a trigger, and block every later delivery.
            return Receipt(Answer.REFUSED, "nanobot would run this text as a command")
        try:
            return self._send(message, is_step)
        except SourceError as error:
            return Receipt(Answer.REFUSED, str(error))

    def obstacle(self, session: str) -> str | None:
        try:
            self._install.program()
            if not (self._trigger(session, True) if session else self._install.triggers()):
                return _NO_TRIGGER
        except SourceError as error:
            return str(error)
        return None if self._install.gateway_runs() else "`nanobot gateway` is not running"

    def waiting(self, nudge_id: str) -> bool:
        with suppress(SourceError):
            queue = self._install.workspace() / "triggers"
            for path in (*queue.glob("inbox/*.json"), *queue.glob("processing/*.json")):
                text = section(read_status(path), "delivery").get("content")
                if nudge_id in nudge_ids(str(text)):
                    return True
        return False

    def _send(self, message: Message, is_step: bool) -> Receipt:
        trigger = self._trigger(message.session, elsewhere=message.reason != "quality_drop")
        if trigger is None:
            hold = Hold(HoldCause.NO_CONVERSATION, _NO_TRIGGER, session=message.session)
            return Receipt.held(hold)
        if not is_step and self.waiting(message.id):
            return Receipt(Answer.LEFT, "it is still in nanobot's queue")
        if busy := self._hold(trigger.session, message.text == _DREAM.text):
            return Receipt.held(busy)
        argv = [
            *(self._install.program(), "trigger", trigger.id),
            *("--config", str(self._install.config_path)),
            *("--workspace", str(self._install.workspace())),
        ]
        receipt = run_with_stdin(argv, message.text, _QUEUE_TIMEOUT)
        if receipt.answer is Answer.ACCEPTED and not self._install.gateway_runs():
            return Receipt(Answer.LEFT, "queued until `nanobot gateway` runs")
        return receipt

    def _trigger(self, session: str, elsewhere: bool) -> Trigger | None:
        """Each new chat in the web UI is a new session, so ours may be in an earlier one."""
        triggers = self._install.triggers()
        here = next((trigger for trigger in triggers if trigger.session == session), None)
        if here or not elsewhere:
            return here
        speakers = self._install.speakers([session, *(trigger.session for trigger in triggers)])
        # An empty MainOwner assumes nothing: only what is local or configured is joined.
        owners = {key: MainOwner().owner(who, self._owner_ids) for key, who in speakers.items()}
        ours = (trigger for trigger in triggers if trigger.name == TRIGGER_NAME)
        return next((t for t in ours if owners[t.session] == owners[session]), None)

    def _hold(self, session: str, starts_dream: bool) -> Hold | None:
        with open_sessions(self._install.sessions(), self._zone) as storage:
            holds = in_force(
                hold_of(stored, storage.header(stored))
                for stored in storage.sessions()
                if stored.key == session or (starts_dream and stored.key.startswith("dream:"))
            )
        return holds[0] if holds else None
