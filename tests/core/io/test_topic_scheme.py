import pytest

from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.core.io.readers.topic_scheme import read_topic_scheme

TURTLE = """
@prefix : <http://example.org/theme/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:MOB a skos:Concept ; skos:prefLabel "Mobility"@en, "移動"@ja ; skos:altLabel "travel"@en .
:BUS a skos:Concept ; skos:prefLabel "Buses"@en ; skos:broader :MOB .
:ART a skos:Concept ; skos:prefLabel "Arts"@en .
"""


def test_list_skips_comments_and_duplicates_and_reads_keywords(tmp_path):
    path = tmp_path / "topics.txt"
    path.write_text("\ufeff# Ours\nParks & Trees\tlawns, oaks\n\nparks & trees\n防災\n", "utf-8")
    assert [(d.topic.id, d.topic.name, d.keywords) for d in read_topic_scheme(path)] == [
        ("parks-trees", "Parks & Trees", ("lawns", "oaks")),
        ("防災", "防災", ()),
    ]


def test_skos_top_concepts_get_names_synonyms_and_keywords(tmp_path):
    path = tmp_path / "topics.ttl"
    path.write_text(TURTLE, "utf-8")
    definitions = {definition.topic.id: definition for definition in read_topic_scheme(path)}
    assert set(definitions) == {"art", "mob"}
    mobility = definitions["mob"]
    assert (mobility.topic.name, mobility.topic.get_name("ja")) == ("Mobility", "移動")
    assert "travel" in mobility.synonyms
    assert mobility.keywords == ("Buses",)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.txt", None, "No such file"),
        ("empty.txt", b"\n", "0 topics"),
        ("long.txt", "\n".join(map(str, range(101))).encode(), "101 topics"),
        ("latin.txt", b"Sant\xe9\n", "utf-8"),
        ("broken.ttl", b"@prefix <", "Turtle"),
    ],
)
def test_invalid_file_is_rejected_with_path_and_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_topic_scheme(tmp_path / name)
