"""The child process that `send.send` runs. It reads a URL and a message from stdin."""

import json
import signal
import sys


def main() -> int:
    signal.alarm(120)  # in case the parent is gone
    url, batch = json.load(sys.stdin.buffer)
    import apprise

    service = apprise.Apprise()
    if not service.add(url):
        return 3
    sent = service.notify(
        batch["body"],
        batch["title"],
        apprise.NotifyType.SUCCESS if batch["recovery"] else apprise.NotifyType.FAILURE,
        apprise.NotifyFormat.TEXT,
    )
    return 0 if sent else 4


if __name__ == "__main__":
    sys.exit(main())
