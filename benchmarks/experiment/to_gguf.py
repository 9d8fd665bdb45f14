# /// script
# requires-python = ">=3.11"
# dependencies = ["gguf==0.17.1", "huggingface-hub>=0.30", "numpy"]
# ///
"""Downloads a SmolLM2 or SmolLM3 model and writes it as an 8-bit GGUF file, without PyTorch.

uv run --script benchmarks/experiment/to_gguf.py HuggingFaceTB/SmolLM2-360M-Instruct model.gguf
"""

import json
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

# By `model_type`, which is also llama.cpp's name for the architecture.
_PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "llama-bpe"}


def tensors(path: Path) -> Iterator[tuple[str, Any]]:
    """Reads safetensors by hand: its own NumPy loader has no bfloat16."""
    raw = np.memmap(path, mode="r")
    start = 8 + int.from_bytes(raw[:8].tobytes(), "little")
    header = json.loads(raw[8:start].tobytes())
    header.pop("__metadata__", None)
    for name, about in header.items():
        if about["dtype"] != "BF16":
            sys.exit(f"{path}: {name} is {about['dtype']}; only bfloat16 weights are supported")
        begin, end = about["data_offsets"]
        halves = raw[start + begin : start + end].view("<u2")
        yield name, (halves.astype("<u4") << 16).view("<f4").reshape(about["shape"])


def interleave_rotary(weights: Any, heads: int) -> Any:
    """Transformers rotates the two halves of a head; llama.cpp rotates neighbouring pairs."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_shape(writer: Any, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)


def add_tokenizer(writer: Any, tokenizer: dict[str, Any], settings: dict[str, Any]) -> None:
    special = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | special
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    if settings.get("bos_token"):
        writer.add_bos_token_id(ids[settings["bos_token"]])
    writer.add_eos_token_id(ids[settings["eos_token"]])
    writer.add_add_bos_token(False)


def convert(model: str, target: Path) -> None:
    def fetch(name: str) -> Path:
        return Path(hf_hub_download(model, name))

    def document(name: str) -> Any:
        return json.loads(fetch(name).read_bytes())

    config, settings = document("config.json"), document("tokenizer_config.json")
    architecture, shards = config["model_type"], ["model.safetensors"]
    if architecture == "smollm3":
        shards = sorted(set(document("model.safetensors.index.json")["weight_map"].values()))
    partial = target.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, architecture)
    writer.add_name(model)
    add_shape(writer, config)
    add_tokenizer(writer, document("tokenizer.json"), settings)
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[architecture])
    template = settings.get("chat_template") or fetch("chat_template.jinja").read_text("utf-8")
    writer.add_chat_template(template)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    q8 = gguf.GGMLQuantizationType.Q8_0
    for name, weights in chain.from_iterable(map(tensors, map(fetch, shards))):
        if heads := rotary.get(name.split(".")[-2]):
            weights = interleave_rotary(weights, heads)
        renamed = names.get_name(name, try_suffixes=(".weight",))
        if weights.ndim == 1:
            writer.add_tensor(renamed, weights)
        else:
            writer.add_tensor(renamed, gguf.quantize(weights, q8), raw_dtype=q8)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(target)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    convert(sys.argv[1], Path(sys.argv[2]))
