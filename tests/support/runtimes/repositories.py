"""Git repositories for the coding agents to work in."""

import subprocess

_GIT = ("git", "-c", "user.name=Owner", "-c", "user.email=owner@example.org")


def new_repository(folder):
    subprocess.run([*_GIT, "init", "-q", "--template=", folder], check=True)
    return folder


def add_worktree(repository, folder):
    for command in (["commit", "--allow-empty", "-m", "Start"], ["worktree", "add", "-d", folder]):
        subprocess.run([*_GIT, "-C", repository, *command], check=True, capture_output=True)
    return folder
