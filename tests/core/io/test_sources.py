import gzip
import json

import pytest

from ckanext.taghierarchy.core.corpus.dataset import Dataset, compute_fingerprint
from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.core.io.sources import documents, read_drafts, read_source

PACKAGES = [
    {
        "name": "shelters",
        "title": "避難所\u2028一覧",
        "notes": None,
        "tags": [{"name": "防災"}, {"name": "monthly", "vocabulary_id": "frequency"}],
        "organization": {"name": "city"},
        "groups": [{"name": "safety"}],
    },
    {"name": "rivers", "title": "Rivers", "notes": "Levels", "tags": [], "organization": None},
]
DATASETS = [
    Dataset("shelters", "避難所\u2028一覧", "", ("防災",), "city", ("safety",)),
    Dataset("rivers", "Rivers", "Levels"),
]
LINES = "".join(json.dumps(package, ensure_ascii=False) + "\n" for package in PACKAGES)
REPLY = {"success": True, "result": {"count": 2, "results": PACKAGES}}


def read_dump(tmp_path, content, name="dump.jsonl"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_source(str(tmp_path / name))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("dump.jsonl", LINES),
        ("dump.jsonl.gz", gzip.compress(LINES.encode())),
        ("windows.jsonl", "\ufeff\r\n" + LINES.replace("\n", "\r\n\r\n")),
        ("powershell.jsonl", LINES.encode("utf-16")),
        ("no-final-newline.jsonl", LINES.strip()),
        ("reply.json", json.dumps(REPLY)),
        ("indented.json", json.dumps(REPLY, indent=2)),
        ("array.json", json.dumps(PACKAGES, indent=2)),
    ],
)
def test_read_source_accepts_every_dump_format(tmp_path, name, content):
    assert read_dump(tmp_path, content, name) == DATASETS


def test_read_source_parses_dcat_us(tmp_path):
    dataset = {
        "identifier": "x1",
        "title": "Dams",
        "description": "All dams",
        "keyword": ["water", "dams"],
        "publisher": {"name": "Interior"},
        "theme": ["geospatial"],
    }
    assert read_dump(tmp_path, json.dumps({"dataset": [dataset]}, indent=1)) == [
        Dataset("x1", "Dams", "All dams", ("water", "dams"), "Interior", ("geospatial",))
    ]


@pytest.mark.parametrize(
    "fields",
    [{"private": True}, {"state": "draft"}, {"state": "deleted"}, {"type": "harvest"}],
)
def test_read_source_skips_non_public_records(tmp_path, fields):
    assert read_dump(tmp_path, json.dumps(PACKAGES[0] | fields)) == []


def test_read_source_joins_translations_from_fields_and_extras(tmp_path):
    package = {
        "title": "Rivers",
        "title_translated": {"en": "Rivers", "ja": "河川"},
        "extras": [{"key": "notes_translated", "value": '{"ja": "水位"}'}],
    }
    assert read_dump(tmp_path, json.dumps(package)) == [Dataset("", "Rivers\n河川", "水位")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", LINES + '{"name": "cut', "line 3: not valid JSON"),
        ("a.json", '{\n"result":\n oops}', "line 3: not valid JSON"),
        ("a.csv", "name,tags\n", "is a CSV table, not JSON. Convert it"),
        ("a.txt", "name,tags\n", "line 1: not JSON. Convert it"),
        ("a.jsonl.zip", b"PK\x03\x04\xff", "is a ZIP archive. Extract it"),
        ("a.jsonl", '{\n"title": "a"\n}\n{\n"title": "b"\n}', "line 4: .*pretty-printed.*jq -c"),
        ("a.jsonl", "\n", "is empty"),
        ("a.json", "[]", "is empty"),
        ("a.json", json.dumps({"count": 9, "results": PACKAGES}), "only 2 of its 9 datasets"),
        ("a.json", '{"result": {"name": "x", "is_organization": true}}', "an organization"),
        pytest.param("a.json", "[" * 100_000, "nested too deeply|not valid JSON", id="nesting"),
        ("a.jsonl", LINES + "[1]", "line 3, dataset 1: not a dataset"),
        ("a.json", '{"concepts": []}', "not a dataset"),
        ("a.json", '{"success": false, "error": "denied"}', "API error.*denied"),
        ("a.json", '{"name": "x", "tags": [{"label": "y"}]}', "unexpected shape"),
        ("a.jsonl", '{"title": "防災"}'.encode("cp932"), "not UTF-8"),
        ("a.gz", gzip.compress(LINES.encode())[:-20], "Cannot read"),
    ],
)
def test_read_source_error_names_location_and_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_dump(tmp_path, content, name)


def test_fingerprint_depends_on_content_but_not_order():
    first, second = Dataset("1", tags=("a", "b")), Dataset("2", "t")
    assert compute_fingerprint([first, second]) == compute_fingerprint(
        [second, Dataset("1", tags=("b", "a"))]
    )
    assert compute_fingerprint([first, second]) != compute_fingerprint([first, Dataset("2", "u")])


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"keyword": "fish, cod,"}, ("fish", "cod")),
        ({"keyword": ["fish, cod"]}, ("fish, cod",)),
        ({"keywords": ["fish", "cod"]}, ("fish", "cod")),
        ({"tags": [], "keywords": {"en": ["fish"], "pt-BR": ["peixe"]}}, ("fish", "peixe")),
        ({"tags": ["fish"], "extras": {"frequency": "annual"}}, ("fish",)),
        ({"dcat:keyword": [{"@value": "fish", "@language": "en"}, "cod"]}, ("fish", "cod")),
        ({"tags": [2020]}, ("2020",)),
    ],
)
def test_read_source_parses_every_keyword_shape(tmp_path, fields, expected):
    (dataset,) = read_dump(tmp_path, json.dumps({"title": "Catch", **fields}))
    assert dataset.tags == expected


@pytest.mark.parametrize("key", ["dcat:dataset", "@graph"])
def test_read_source_parses_dcat_ap(tmp_path, key):
    node = {
        "@type": "dcat:Dataset",
        "dct:identifier": "x1",
        "dct:title": [{"@value": "Dams", "@language": "en"}, {"@value": "Dämme"}],
        "dct:description": {"@value": "All dams"},
        "dcat:keyword": ["water"],
        "dct:publisher": {"@id": "urn:p", "foaf:name": "Interior"},
        "dcat:theme": [{"@id": "urn:environment"}],
    }
    others = [{"@type": "dcat:Distribution", "dct:title": "CSV"}] if key == "@graph" else []
    assert read_dump(tmp_path, json.dumps({key: [node, *others]})) == [
        Dataset("x1", "Dams\nDämme", "All dams", ("water",), "Interior", ("urn:environment",))
    ]


def test_read_source_parses_dcat_us_3_concepts(tmp_path):
    themes = [{"@type": "Concept", "prefLabel": "Water"}, {"prefLabel": {"en": "Energy"}}]
    record = {"title": "Dams", "theme": themes, "publisher": {"prefLabel": "Interior"}}
    (dataset,) = read_dump(tmp_path, json.dumps({"dataset": [record]}))
    assert (dataset.groups, dataset.organization) == (("Water", "Energy"), "Interior")


def test_read_source_skips_records_repeated_by_overlapping_pages(tmp_path):
    records = [{"id": key, "title": "t"} for key in "abc"]
    pages = [{"result": {"count": 3, "results": page}} for page in (records[:2], records[1:])]
    datasets = read_dump(tmp_path, "\n".join(map(json.dumps, pages)))
    assert [dataset.key for dataset in datasets] == ["a", "b", "c"]
    assert len(read_drafts(tmp_path / "dump.jsonl")) == 4


def test_read_source_accepts_integer_beyond_conversion_limit(tmp_path):
    content = '{"title": "t", "size": ' + "9" * 5000 + "}"
    assert read_dump(tmp_path, content) == [Dataset(title="t")]


@pytest.mark.parametrize("filler", ["x", "\n"])
def test_read_source_refuses_document_over_length_limit(tmp_path, monkeypatch, filler):
    monkeypatch.setattr(documents, "MAX_DOCUMENT_LENGTH", 1000)
    content = gzip.compress(f"[{filler * 2000}]".encode())
    with pytest.raises(InputError, match="longer than 1,000 characters"):
        read_dump(tmp_path, content, "dump.jsonl.gz")
