import pytest

from ckanext.taghierarchy.core.suggest.pretrained import (
    WEIGHTS_PATH,
    read_pretrained_reranker,
    write_pretrained_reranker,
)


def test_writing_the_shipped_weights_reproduces_their_file(tmp_path):
    write_pretrained_reranker(read_pretrained_reranker(), tmp_path / "weights.json")
    assert (tmp_path / "weights.json").read_text() == WEIGHTS_PATH.read_text()


def test_unknown_feature_name_is_rejected(tmp_path):
    path = tmp_path / "weights.json"
    path.write_text(WEIGHTS_PATH.read_text().replace('"log_rank"', '"renamed"'))
    with pytest.raises(ValueError, match="'log_rank', 'renamed'"):
        read_pretrained_reranker(path)
