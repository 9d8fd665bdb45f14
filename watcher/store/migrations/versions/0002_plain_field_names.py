"""Renames fields in the stored JSON, and makes reminders a kind of their own."""

from alembic import op

from watcher.store.migrations.stored_json import Json, rewrite

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    # An older daemon that is still running now fails to load an agent. It would otherwise read
    # the new JSON, and store it again without the fields that it does not know.
    op.execute("ALTER TABLE agent RENAME COLUMN cursor TO read_cursor")
    rewrite("agent", ["id"], "state", _agent)
    rewrite("subject", ["agent", "owner"], "state", _subject)
    rewrite("nudge", ["id"], "body", _message)


def _rename(value: Json, **names: str) -> None:
    value.update({new: value.pop(old) for old, new in names.items() if old in value})


def _agent(agent: Json) -> None:
    _rename(agent, track="beliefs", unprompted="unparsed", rooms="groups")
    agent["alarms"] = {
        owner: [{"kind": kind, "text": text} for kind, text in alarms.items()]
        for owner, alarms in agent.get("alarms", {}).items()
    }


def _subject(subject: Json) -> None:
    _rename(subject, track="beliefs", pool="evidence")
    _rename(subject, standing="sticky_reasons", rulings="confirmations")
    _rename(subject.get("backoff", {}), told="nudged_keys")
    _rename(subject.get("quality", {}), pools="days")
    verdict = subject.get("verdict") or {}
    subject.update({name: verdict.pop(name) for name in ("hold", "held_since") if name in verdict})
    for message in filter(None, (subject.get("nudge"), subject.get("reminder"))):
        _message(message)


def _message(message: Json) -> None:
    message["type"] = "nudge" if message.get("outcome") else "reminder"
    if not message.get("outcome"):
        for name in ("outcome", "keys", "quoted"):
            message.pop(name, None)
