"""The declared options and their validators."""

import pytest
from ckan.common import config_declaration

from ckanext.taghierarchy.config import PREFIX
from ckanext.taghierarchy.core.pipeline import BuildSettings


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("beta", "0.1", "Must be at least alpha (0.4), not 0.1"),
        ("alpha", "-2", "Must be a number from -1 to 1, not '-2'"),
        ("min_confidence", "high", "Must be a number from 0 to 1, not 'high'"),
        ("min_confidence", "nan", "Must be a number from 0 to 1, not 'nan'"),
        ("topics", "", "Missing value"),
    ],
)
def test_declaration_rejects_invalid_option(ckan_config, name, value, message):
    _, errors = config_declaration.validate({**ckan_config, PREFIX + name: value})
    assert errors == {PREFIX + name: [message]}


def test_declaration_converts_numbers(ckan_config):
    values, _ = config_declaration.validate({**ckan_config, PREFIX + "min_confidence": "1"})
    assert repr(values[PREFIX + "min_confidence"]) == "1.0"


def test_declared_defaults_equal_pipeline_defaults():
    for name in ("method", "alpha", "beta", "topics", "embedding_model"):
        assert config_declaration.get(PREFIX + name).default == getattr(BuildSettings(), name)
