import subprocess
import sys

import numpy as np
import pytest
from scipy.special import erf, softmax

from driftcat.encoder.packed import PackedEncoder
from driftcat.encoder.source import load_encoder
from driftcat.errors import SettingsError, SetupError
from driftcat.model.scorers.embedding import directions
from driftcat.settings.encoder import EncoderSettings
from made_up_encoder import HEADS, LAYERS, PLACES, write_encoder

WORDS = ["goal", "match", "vote", "bill", "quake"]
MEANINGS = [[word] for word in WORDS]


def loaded(folder, **settings):
    return load_encoder(EncoderSettings(model=str(folder), **settings))


def encode(encoder, *texts):
    return encoder.encode([None] * len(texts), texts)


def textbook_bert(weights, ids):
    def dense(states, name):
        return states @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalised(states, name):
        standard = (states - states.mean(1, keepdims=True)) / states.std(1, keepdims=True)
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    words, places, kinds = (weights[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type"))
    states = normalised(words[ids] + places[: len(ids)] + kinds[0], "embeddings")
    for name in (f"encoder.layer.{layer}" for layer in range(LAYERS)):
        parts = (np.hsplit(dense(states, f"{name}.attention.self.{part}"), HEADS) for part in ("query", "key", "value"))
        heads = [softmax(q @ k.T / np.sqrt(q.shape[1]), axis=1) @ v for q, k, v in zip(*parts, strict=True)]
        attended = dense(np.hstack(heads), f"{name}.attention.output.dense")
        states = normalised(states + attended, f"{name}.attention.output")
        wide = dense(states, f"{name}.intermediate.dense")
        states = normalised(
            states + dense(wide * (1 + erf(wide / 2**0.5)) / 2, f"{name}.output.dense"), f"{name}.output"
        )
    return states.mean(axis=0) / np.linalg.norm(states.mean(axis=0))


def test_vectors_agree_with_a_bert_in_full_precision(tmp_path):
    weights, rng = write_encoder(tmp_path, MEANINGS), np.random.default_rng(0)
    texts = [rng.integers(len(WORDS), size=length) for length in (1, 3, 10, 40)]
    vectors = directions(encode(loaded(tmp_path), *(" ".join(np.take(WORDS, text)) for text in texts)))
    assert np.diag(vectors @ np.array([textbook_bert(weights, text + 1) for text in texts]).T).min() > 0.998


def test_a_vector_depends_on_nothing_but_the_start_of_its_article(tmp_path):
    write_encoder(tmp_path, MEANINGS)
    encoder, start = loaded(tmp_path, max_tokens=8), "goal vote " * 4
    alone = encode(encoder, start)[0]
    others = encode(PackedEncoder.from_bytes(encoder.to_bytes()), "quake", "", start + "bill " * 10_000)
    assert (others[2] == alone).all()
    assert (others[0] != alone).any()
    assert (encoder.encode(["goal vote"], ["goal vote " * 3])[0] == alone).all()
    assert loaded(tmp_path, max_tokens=10_000).max_tokens == PLACES


def test_a_folders_revision_follows_its_weights(tmp_path):
    revisions = [write_encoder(tmp_path, MEANINGS, seed) and loaded(tmp_path).revision for seed in (0, 1, 0)]
    assert revisions[0] == revisions[2] != revisions[1]


@pytest.mark.parametrize(
    ("config", "cause"), [({"model_type": "mpnet"}, "model_type mpnet"), ({"num_hidden_layers": 3}, "layer.2")]
)
def test_another_kind_of_model_is_refused(tmp_path, config, cause):
    write_encoder(tmp_path, MEANINGS, **config)
    with pytest.raises(SettingsError, match=cause):
        loaded(tmp_path)


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_or_missing_file_is_refused(tmp_path, name):
    write_encoder(tmp_path, MEANINGS)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:50])
    with pytest.raises(SettingsError, match="Cannot read"):
        loaded(tmp_path)
    (tmp_path / name).unlink()
    with pytest.raises(SettingsError, match=f"has no {name}"):
        loaded(tmp_path)


def test_a_mistyped_folder_is_named(tmp_path):
    with pytest.raises(SetupError, match="missing, which is no folder"):
        loaded(tmp_path / "missing")


def test_nothing_of_the_extra_is_imported_unasked():
    program = (
        "import sys, driftcat.api, driftcat.training.checked_fit, driftcat.commands.reindex, driftcat.evaluation.run;"
        "sys.exit(bool({'onnx', 'onnxruntime', 'tokenizers', 'safetensors', 'huggingface_hub'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.hub
def test_the_recommended_model_reads_japanese_and_english_alike():
    encoder = loaded("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    japanese = directions(encode(encoder, "大きな地震が町を襲った。", "チームは決勝で勝った。", "株価が下がった。"))
    english = directions(encode(encoder, "A big quake hit the town.", "The team won the final.", "Share prices fell."))
    assert ((japanese @ english.T > 0.7) == np.eye(3)).all()
    assert len(encoder.revision) == 40
