"""Where the fact model comes from, and the process that it runs in."""

import hashlib
import os
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from tests.support.endpoint import Recorder
from tests.support.fact_model import model_folder
from tests.support.processes import wait_for, write_config
from tests.support.stale import AgentFiles
from watcher.config import config_from
from watcher.errors import ModelError
from watcher.models import model_files
from watcher.models.child import ChildFactModel
from watcher.models.fact_models import drop_caches, fact_model
from watcher.models.model_files import EMBEDDER, ModelFiles, download

ALLERGY = "I'm allergic to peanuts."
TOKENIZER = f"{EMBEDDER}/tokenizer.json"


@pytest.fixture
def first_use(tmp_path, monkeypatch):
    for name in ("BELIEFWATCH_FACT_MODEL", "HF_HUB_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return partial(monkeypatch.setenv, "HF_ENDPOINT")


@pytest.fixture
def small_files(monkeypatch):
    """Only the two tokenizers, which are 9 MB of the 316."""
    files = {name: file for name, file in model_files._FILES.items() if name.endswith(".json")}
    monkeypatch.setattr(model_files, "_FILES", files)
    monkeypatch.setattr(model_files, "_BYTES", sum(size for size, _ in files.values()))


@pytest.fixture
def hashed(monkeypatch):
    names, digest = [], hashlib.file_digest
    monkeypatch.setattr(
        hashlib, "file_digest", lambda f, how: names.append(f.name) or digest(f, how)
    )
    return names


@contextmanager
def hub():
    """Serves the real files behind a redirect, as Hugging Face does."""

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=model_folder()))
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()

    def redirect(request):
        _, _, model, _, _, name = request.path.split("/", 5)
        return 302, {"location": f"http://127.0.0.1:{server.server_port}/{model}/{name}"}

    with server, Recorder(redirect) as front:
        yield front
        server.shutdown()


def children():
    return [
        child
        for child in psutil.Process().children()
        if child.status() != psutil.STATUS_ZOMBIE and "watcher.models.child" in child.cmdline()
    ]


@pytest.mark.parametrize("inline", [True, False])
def test_with_no_model_each_question_says_why(tmp_path, inline):
    model = fact_model(config_from({}, "the test", tmp_path), None, inline=inline)
    with pytest.raises(ModelError, match="turned off by BELIEFWATCH_FACT_MODEL"):
        model.find([ALLERGY])
    with pytest.raises(ModelError, match="turned off"):
        model.match([ALLERGY], ["Has a cat"])
    assert not children()


def test_the_child_answers_as_the_inline_model_does(tmp_path):
    config = config_from({"fact_model": str(model_folder())}, "the test", tmp_path)
    turns = [ALLERGY, "thanks!", "half an emoji \ud83d", "", "a\nb\x00"]
    entries = ["Has a cat", "Allergic to peanuts"]
    inline, child = (fact_model(config, None, inline=inline) for inline in (True, False))
    try:
        assert child.find(turns) == inline.find(turns)
        assert child.find([ALLERGY])[0].statements == (ALLERGY,)
        assert child.match([ALLERGY], entries) == inline.match([ALLERGY], entries)
        assert child.match([ALLERGY], entries)[0].holders == (1,)
        assert len(children()) == 1
    finally:
        drop_caches()
    assert not children()


def test_the_child_ends_when_idle_and_starts_again():
    model = ChildFactModel(ModelFiles(model_folder()), idle=0.05)
    for _ in range(2):
        assert model.find([ALLERGY])[0].statements
        wait_for(lambda: not children(), "the child to end", pause=0.02)


def test_a_child_that_takes_too_long_is_ended():
    with pytest.raises(ModelError, match="took too long"):
        ChildFactModel(ModelFiles(model_folder()), timeout=0.01).find([ALLERGY])
    assert not children()


def test_a_named_folder_is_checked(tmp_path):
    model = ChildFactModel(ModelFiles(tmp_path))
    with pytest.raises(ModelError, match=r"tokenizer.json cannot be read.*must hold all-MiniLM"):
        model.find([ALLERGY])
    (part := tmp_path / EMBEDDER / "onnx").mkdir(parents=True)
    shutil.copy(model_folder() / TOKENIZER, part.parent)
    (part / "model_quantized.onnx").write_text("version https://git-lfs.github.com")
    with pytest.raises(ModelError, match=r"model_quantized.onnx has the wrong checksum"):
        model.find([ALLERGY])
    model.stop()


@pytest.mark.parametrize("swapped", [False, True])
def test_a_file_is_hashed_again_only_if_it_may_have_changed(
    small_files, hashed, tmp_path, monkeypatch, swapped
):
    for name in model_files._FILES:
        (tmp_path / name).parent.mkdir()
        shutil.copy(model_folder() / name, tmp_path / name)

    def count(**how):
        hashed.clear()
        ModelFiles(tmp_path).folder(**how)
        return len(hashed)

    monkeypatch.setattr(model_files, "_SETTLED", 3600)
    assert [count(), count()] == [2, 2]  # a change so soon might not show in the times
    monkeypatch.setattr(model_files, "_SETTLED", -1)
    assert [count(), count(), count(retry=True)] == [2, 0, 2]
    (tmp_path / "checked").write_bytes(b"\xff damaged")
    assert [count(), count()] == [2, 0]

    path = tmp_path / TOKENIZER
    before, other = path.stat(), tmp_path / "other" if swapped else path
    other.write_bytes(b" " * before.st_size)
    other.replace(path)

    def backdate():
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        return path.stat().st_ctime_ns != before.st_ctime_ns

    wait_for(backdate, "the file system's clock")
    for _ in range(2):
        with pytest.raises(ModelError, match=r"tokenizer.json has the wrong checksum"):
            count()


def test_the_model_is_downloaded_once_and_again_if_it_is_damaged(first_use, small_files, tmp_path):
    shares = []
    with hub() as front:
        first_use(front.url)
        folder = ModelFiles().folder(lambda doing, share: shares.append(share))
        assert folder.is_relative_to(tmp_path / "cache")
        assert shares == sorted(shares)
        assert shares[-1] == 1
        assert ModelFiles().folder() == folder
        assert len(front.requests) == 2
        (folder / TOKENIZER).write_text("{")
        assert ModelFiles().folder() == folder
        assert len(front.requests) == 3
    assert (folder / TOKENIZER).read_bytes() == (model_folder() / TOKENIZER).read_bytes()


@pytest.mark.parametrize("sends_only_the_rest", [True, False])
def test_a_download_that_was_cut_off_goes_on(first_use, small_files, tmp_path, sends_only_the_rest):
    folder, whole = tmp_path / "model", (model_folder() / TOKENIZER).read_bytes()
    shutil.copytree(model_folder(), folder, copy_function=os.symlink, ignore=lambda *_: ["checked"])
    (folder / TOKENIZER).unlink()
    (folder / f"{TOKENIZER}.part").write_bytes(whole[:1000])

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            assert self.headers["Range"] == "bytes=1000-"
            self.send_response(206 if sends_only_the_rest else 200)
            self.end_headers()
            self.wfile.write(whole[1000 * sends_only_the_rest :])

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        first_use(f"http://127.0.0.1:{server.server_port}")
        download(folder)
    assert (folder / TOKENIZER).read_bytes() == whole
    assert not list(folder.rglob("*.part"))


def test_where_the_cache_cannot_be_written_the_state_folder_is_used(
    first_use, small_files, tmp_path
):
    (tmp_path / "cache").write_text("a file, which stops root too")
    with hub() as front:
        first_use(front.url)
        assert ModelFiles(None, tmp_path / "state").folder().is_relative_to(tmp_path / "state")
        with pytest.raises(ModelError, match="cannot be saved in"):
            ModelFiles().folder()


@pytest.mark.parametrize(
    ("status", "problem"), [(200, "has the wrong checksum"), (503, "answered HTTP 503")]
)
def test_a_failed_download_keeps_nothing_and_is_not_repeated_at_once(
    first_use, tmp_path, status, problem
):
    with Recorder(lambda request: (status, {})) as front:
        first_use(front.url)
        for retry, requests in ((False, 1), (False, 1), (True, 2)):
            with pytest.raises(ModelError, match=problem):
                ModelFiles().folder(retry=retry)
            assert len(front.requests) == requests
    assert not list(tmp_path.rglob("*.json"))


def test_offline_mode_asks_nobody(first_use, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with Recorder() as front:
        first_use(front.url)
        with pytest.raises(ModelError, match="HF_HUB_OFFLINE is set"):
            ModelFiles().folder()
    assert not front.requests


def test_doctor_fetches_the_model_or_says_why_it_cannot(cli, tmp_path, monkeypatch):
    write_config(tmp_path, [AgentFiles(tmp_path).block()])

    def facts():
        (found,) = [c for c in cli("doctor", "--json").json()["checks"] if c["check"] == "facts"]
        return f"{found['status']} {found['text']}"

    assert facts().startswith("note not measured: the model is turned off")
    monkeypatch.delenv("BELIEFWATCH_FACT_MODEL")
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    with Recorder(lambda request: (503, {})) as front:
        monkeypatch.setenv("HF_ENDPOINT", front.url)
        assert facts().startswith("problem not measured: the model could not be downloaded")
    with hub() as front:
        monkeypatch.setenv("HF_ENDPOINT", front.url)
        assert facts() == f"ok the model in {tmp_path}/.cache/beliefwatch/fact-model runs"


@pytest.mark.parametrize("remote", [True, False])
def test_doctor_fetches_no_model_that_is_not_used(cli, tmp_path, monkeypatch, remote):
    monkeypatch.delenv("BELIEFWATCH_FACT_MODEL")
    with Recorder() as front:
        facts = {"with": {"url": front.url}} if remote else {"enabled": False}
        write_config(tmp_path, [AgentFiles(tmp_path).block(facts=facts)])
        monkeypatch.setenv("HF_ENDPOINT", front.url)
        assert (cli("doctor").status, front.requests) == (0, [])
