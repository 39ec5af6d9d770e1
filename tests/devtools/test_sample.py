from ckan.logic.validators import tag_length_validator, tag_name_validator

from ckanext.taghierarchy.core.io.sources import read_source
from devtools.demo import SAMPLE


def test_sample_tags_pass_stock_validators() -> None:
    tags = {tag for dataset in read_source(str(SAMPLE)) for tag in dataset.tags}
    assert "防災" in tags
    assert {tag_length_validator(tag_name_validator(tag, {}), {}) for tag in tags} == tags
