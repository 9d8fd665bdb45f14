"""Any config file gives a config, or an error that names the file."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.watcher.test_config import DESIGN
from watcher.config import load_config
from watcher.config.schema import json_schema
from watcher.errors import UserError

AWKWARD = [
    *(None, True, 0, -1, 1.5, 10**30, [], {}, [None], [[]], [{}], {"a": {"b": []}}, {"a.b": "[x]"}),
    *("", " ", "nan", "inf", "1e999", "9" * 5000, "²", "٣", "0", "0s", "100%", "-5m", "1ms"),
    *("\0", "a\nb", "\x1b[0m", "é" * 5000, "~nobody/x", "..", "/", "**", "{owner}", "{", "{0}"),
    *("(", "a{99999999999}", "(" * 3000, "{{", "{{ x", "{% for %}", "{{ 1/0 }}", "${", "${UNSET}"),
    *("http://[", "http://a:99999", "http://é/", ":1", "a b:1", "[::1]:0", "24:00-25:00", "a/../b"),
    "{{" + "(" * 500 + "1" + ")" * 500 + "}}",
]
PIECES = [
    *(b"\t", b"\n", b"\r", b"\0", b"\xff\xfe", b"\xc3", b"\xef\xbb\xbf", b"- ", b": ", b"? ", b"#"),
    *(b"[", b"]", b"{", b"}", b'"', b"'", b"&a ", b"*a ", b"<<: ", b"!!set ", b"!x ", b"---\n"),
    *(b"|\n", b"%YAML 9.9\n", b'"\\ud800"', b'"\\U99999999"', b"${", b"\xc2\x85", b"\xe2\x80\xa8"),
]


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    path = folder / "beliefwatch.yaml"

    def attempt(data):
        path.write_bytes(data)
        try:
            return load_config(path)
        except UserError as error:
            message = str(error)
        assert message.startswith(str(path))
        return None

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(folder))
        yield attempt


@given(st.binary(max_size=200))
def test_any_bytes(load, data):
    load(data)


@settings(max_examples=200)
@given(st.lists(st.tuples(st.integers(0, len(DESIGN)), st.integers(0, 9), st.sampled_from(PIECES))))
def test_a_good_file_with_pieces_cut_out_and_put_in(load, edits):
    data = DESIGN.encode()
    for at, cut, piece in edits:
        data = data[:at] + piece + data[at + cut :]
    load(data)


def least(schema):
    """A block with only its required keys, so that no missing key hides another's check."""
    urls = {"url": "http://127.0.0.1:9"}
    return {key: urls.get(key, "x") for key in schema.get("required", ())}


def setters(schema, put):
    """For each key under the schema, a function that gives a whole config with that key set."""
    for key, inner in schema.get("properties", {}).items():
        if isinstance(inner, dict):

            def put_key(value, key=key):
                return put(least(schema) | {key: value})

            yield put_key
            yield from setters(inner, put_key)


def every_setter():
    schema = json_schema()
    files = {"id": "a", "beliefs": "b.md", "events": "e.jsonl"}
    yield from setters(schema, lambda top: top)
    yield from setters(schema["$defs"]["defaults"], lambda block: {"agents": [files | block]})
    agent = schema["properties"]["agents"]["items"]
    yield from setters(agent, lambda block: {"agents": [files | block]})
    blocks = {}
    for case in agent["allOf"]:
        name = case["if"]["properties"]["adapter"]["const"]
        base = blocks[name] = {"id": "a", "adapter": name, **least(case["then"])}
        yield from setters(case["then"], lambda block, base=base: {"agents": [base | block]})
    for case in schema["$defs"]["channel"]["allOf"]:
        name = case["if"]["properties"]["type"]["const"]

        def put(block, name=name):
            return {"agents": [blocks.get(name, files) | {"channel": {"type": name} | block}]}

        yield from setters(case["then"], put)


VALUES = st.recursive(
    st.sampled_from(AWKWARD) | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=4), inner, max_size=2)
    ),
    max_leaves=3,
)


@settings(max_examples=300)
@given(st.sampled_from(list(every_setter())), VALUES)
def test_any_value_under_any_key(load, put, value):
    load(json.dumps(put(value)).encode())
