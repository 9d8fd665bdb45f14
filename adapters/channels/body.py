"""The JSON form of a nudge, the same for a webhook, an inbox and the pull route."""

from triggers.domain.delivery import Message


def body_of(message: Message) -> dict[str, str]:
    return {
        "id": message.id,
        "agent": message.agent,
        "owner": message.owner,
        "session": message.session,
        "reason": message.reason,
        "role": "user",
        "text": message.text,
    }
