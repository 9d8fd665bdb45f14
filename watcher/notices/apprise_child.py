"""The child process that `post.send` runs. It reads a URL and a letter from stdin."""

import json
import signal
import sys


def main() -> int:
    signal.alarm(120)  # in case the parent is gone
    url, letter = json.load(sys.stdin.buffer)
    import apprise

    service = apprise.Apprise()
    if not service.add(url):
        return 3
    sent = service.notify(
        letter["body"],
        letter["title"],
        apprise.NotifyType.SUCCESS if letter["recovery"] else apprise.NotifyType.FAILURE,
        apprise.NotifyFormat.TEXT,
    )
    return 0 if sent else 4


if __name__ == "__main__":
    sys.exit(main())
