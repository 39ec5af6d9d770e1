import csv
import io
import json
import subprocess
import sys
from html.parser import HTMLParser
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import RDF, SKOS, Graph, URIRef

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.hierarchy.build import LearnedRelations, Link
from ckanext.taghierarchy.core.hierarchy.reasons import Reason
from ckanext.taghierarchy.core.hierarchy.rules import Rule
from ckanext.taghierarchy.core.io.cells import escape_formula, unescape_formula
from ckanext.taghierarchy.core.io.readers import read_rules
from ckanext.taghierarchy.core.io.writers import FORMATS, export_hierarchy
from ckanext.taghierarchy.core.io.writers.html_writer import MAX_NESTING
from ckanext.taghierarchy.core.pipeline import make_build
from ckanext.taghierarchy.core.text.normalizer import fold_text
from tests.core.builds import make_topic_build

BASE = "https://portal.example/tags/"
SPECIAL_TAGS = [
    'a"b',
    "a\\b",
    "<b>x</b>",
    "=1+1",
    "'=1",
    "a;@b",
    "legge 190/2012",
    "cave, vuote",
    "水",
]


def make_tag_build(tags, links=(), method="auto"):
    """A build with one dataset for each of `tags`."""
    corpus = Corpus(Dataset(key=str(i), tags=(tag,)) for i, tag in enumerate(tags))
    found = [Link(a, b, 0.75, Reason("cosine", (0.6,))) for a, b in links]
    return make_build(corpus, method, LearnedRelations(found))


@pytest.fixture
def build():
    build = make_tag_build(
        ["Energy", "Energy", "energy\n", "wind", "風力", "secret", "offshore", "sea"],
        [("energy", "wind"), ("wind", "secret"), ("secret", "offshore"), ("sea", "offshore")],
    )
    build.labels = {"energy": ["power+plant+output"]}
    build.themes = [["energy", "secret", "sea"]]
    return build


def get_structure(hierarchy):
    return {
        c.name: (set(c.tags), {parent.name for parent in hierarchy.get_parents(c)})
        for c in hierarchy.concepts
    }


def parse_skos_export(hierarchy):
    return Graph().parse(data=export_hierarchy(hierarchy, "skos", BASE), format="turtle")


class ParsedPage(HTMLParser):
    def __init__(self, hierarchy):
        super().__init__()
        self.elements, self.texts, self.depth, self.max_depth = [], [], 0, 0
        self.feed(export_hierarchy(hierarchy, "html"))

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, **dict(attributes)})
        self.depth += tag == "ul"
        self.max_depth = max(self.max_depth, self.depth)

    def handle_endtag(self, tag):
        self.depth -= tag == "ul"

    def handle_data(self, text):
        self.texts.append(text.strip())

    def get_attribute_values(self, attribute):
        return [element[attribute] for element in self.elements if attribute in element]


def test_json_has_concepts_links_labels_and_themes(build):
    document = json.loads(export_hierarchy(assemble_hierarchy(build), "json"))
    concepts = {concept["name"]: concept for concept in document["concepts"]}
    assert concepts["Energy"] == {
        "name": "Energy",
        "tags": ["Energy", "energy\n"],
        "datasets": 3,
        "broader": [],
        "links": [],
        "labels": ["power+plant+output"],
    }
    reason = Reason("cosine", (0.6,)).format_message("Energy", "wind")
    assert concepts["wind"]["links"] == [
        {"broader": "Energy", "confidence": 0.75, "reason": reason}
    ]
    assert document["themes"] == [{"name": "Energy, sea", "concepts": ["Energy", "sea"]}]


@pytest.mark.parametrize("format", FORMATS)
def test_export_omits_hidden_tag(build, format):
    assert "secret" in export_hierarchy(assemble_hierarchy(build), format)
    assert "secret" not in export_hierarchy(assemble_hierarchy(build, hidden={"secret"}), format)


def test_empty_hierarchy_is_exported():
    empty = assemble_hierarchy(make_tag_build([]))
    assert json.loads(export_hierarchy(empty, "json")) == {"concepts": [], "themes": []}
    assert set(parse_skos_export(empty).objects(None, RDF.type)) == {SKOS.ConceptScheme}
    assert len(export_hierarchy(empty, "csv").splitlines()) == 1
    assert "No hierarchy was found" in export_hierarchy(empty, "html")


def test_readers_do_not_import_rdflib_until_needed():
    code = "import sys, ckanext.taghierarchy.core.io.readers; print('rdflib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_skos_states_links_both_ways_and_marks_roots(build):
    hierarchy = assemble_hierarchy(build, [Rule("group", "Nature"), Rule("link", "Nature", "sea")])
    graph = parse_skos_export(hierarchy)
    narrower = set(graph.subject_objects(SKOS.narrower))
    assert narrower == {(b, a) for a, b in graph.subject_objects(SKOS.broader)}
    assert len(narrower) == len(hierarchy.get_links())
    tops = {URIRef(BASE + name) for name in ("energy", "nature", "%E9%A2%A8%E5%8A%9B")}
    assert set(graph.objects(URIRef(BASE), SKOS.hasTopConcept)) == tops
    assert set(graph.subjects(SKOS.topConceptOf)) == tops


def test_skos_uri_survives_change_of_spelling_or_name():
    merge = Rule("merge", "school", "schools")
    hierarchies = [
        assemble_hierarchy(make_tag_build(["School", "School", "schools"]), [merge]),
        assemble_hierarchy(make_tag_build(["school", "schools", "schools"]), [merge]),
        assemble_hierarchy(
            make_tag_build(["school", "schools"]), [merge, Rule("name", "school", "Education")]
        ),
    ]
    names = [
        str(parse_skos_export(h).value(URIRef(BASE + "school"), SKOS.prefLabel))
        for h in hierarchies
    ]
    assert names == ["School", "schools", "Education"]


def test_skos_gives_each_spelling_a_uri_with_paper_method():
    graph = parse_skos_export(
        assemble_hierarchy(make_tag_build(["Flora", "flora"], [("Flora", "flora")], "paper"))
    )
    assert graph.value(URIRef(BASE + "flora"), SKOS.broader) == URIRef(BASE + "Flora")


def test_skos_keeps_special_characters_and_repeats_no_label():
    graph = parse_skos_export(assemble_hierarchy(make_tag_build([*SPECIAL_TAGS, " 水"])))
    concepts = graph.subjects(RDF.type, SKOS.Concept)
    assert {str(graph.value(c, SKOS.prefLabel)) for c in concepts} == set(SPECIAL_TAGS)
    assert not list(graph.objects(None, SKOS.altLabel))


@pytest.mark.parametrize("separator", ",;\t")
def test_csv_has_byte_order_mark_and_no_formula(separator):
    text = export_hierarchy(
        assemble_hierarchy(make_tag_build([*SPECIAL_TAGS, "-1", "＝2"], [("水", "=1+1")])), "csv"
    )
    assert text.startswith("\ufeffbroader,narrower,")
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    assert [cell for row in rows for cell in row if cell.startswith(tuple("=+-@＝"))] == []


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("='\" ;\na-"))
def test_formula_escaping_is_reversible(text):
    assert unescape_formula(escape_formula(text)) == text


def test_csv_round_trip_restores_spellings_names_and_groupings(build):
    rules = [
        Rule("merge", "wind", "風力"),
        Rule("name", "wind", "Wind power"),
        Rule("group", "Nature"),
        Rule("link", "Nature", "sea"),
    ]
    hierarchy = assemble_hierarchy(build, rules)
    imported = read_rules(export_hierarchy(hierarchy, "csv").encode(), "tags.csv")
    build.relations = LearnedRelations()
    assert imported.problems == []
    assert get_structure(assemble_hierarchy(build, imported.rules)) == get_structure(hierarchy)


@pytest.mark.parametrize("format", ["csv", "skos"])
@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(
    st.lists(
        st.text("a水é=' \"\\,;\n<#/.", min_size=1).filter(fold_text),
        min_size=2,
        unique_by=fold_text,
    )
)
def test_round_trip_preserves_arbitrary_tags(format, tags):
    hierarchy = assemble_hierarchy(make_tag_build(tags, pairwise(map(fold_text, tags))))
    imported = read_rules(
        export_hierarchy(hierarchy, format).encode(), f"x.{FORMATS[format].extension}"
    )
    assert get_structure(assemble_hierarchy(make_tag_build(tags), imported.rules)) == get_structure(
        hierarchy
    )


def test_html_shows_themes_labels_and_branch_sizes(build):
    texts = [text for text in ParsedPage(assemble_hierarchy(build)).texts if text]
    assert "Energy, sea" in texts
    index = texts.index("power plant output")
    assert texts[index - 3 : index] == ["Energy", "6", "datasets"]


def test_html_escapes_tags_and_loads_no_resource():
    page = ParsedPage(assemble_hierarchy(make_tag_build(SPECIAL_TAGS)))
    assert set(SPECIAL_TAGS) <= set(page.texts)
    assert page.get_attribute_values("src") == page.get_attribute_values("href") == []


def test_html_lists_each_concept_once_despite_many_paths():
    levels = [(f"a{i}", f"b{i}") for i in range(600)]
    links = [(a, b) for upper, lower in pairwise(levels) for a in upper for b in lower]
    page = ParsedPage(
        assemble_hierarchy(make_tag_build([tag for level in levels for tag in level], links))
    )
    assert len(set(page.get_attribute_values("id"))) == len(page.get_attribute_values("id")) == 1200
    assert {href[1:] for href in page.get_attribute_values("href")} <= set(
        page.get_attribute_values("id")
    )
    assert page.max_depth == MAX_NESTING + 1


def test_skosify_reports_nothing_on_export(build, tmp_path, caplog):
    import skosify

    hierarchy = assemble_hierarchy(build, [Rule("group", "Nature"), Rule("link", "Nature", "sea")])
    (tmp_path / "tags.ttl").write_text(export_hierarchy(hierarchy, "skos", BASE), "utf-8")
    checked = skosify.skosify(str(tmp_path / "tags.ttl"))
    assert len(set(checked.subjects(RDF.type, SKOS.Concept))) == len(hierarchy.concepts)
    assert caplog.messages == []


def test_json_leads_with_topics_and_gives_them_as_themes():
    document = json.loads(export_hierarchy(assemble_hierarchy(make_topic_build()), "json"))
    transport, health, city, taxi, *_ = document["concepts"]
    assert (transport["topic"], transport["tags"]) == ("transport", ["transportation"])
    assert (health["name"], health["tags"], health["broader"]) == ("Health", [], [])
    assert "topic" not in city
    assert taxi["broader"] == ["Transport"]
    assert document["themes"][0] == {"name": "Transport", "concepts": ["taxi", "bus"]}


def test_skos_identifies_a_topic_by_id():
    graph = parse_skos_export(assemble_hierarchy(make_topic_build()))
    topic = graph.value(URIRef(BASE + "taxi"), SKOS.broader)
    assert str(topic) == BASE + "topic%3Atransport"
    assert str(graph.value(topic, SKOS.definition)) == "Roads and transit"


def test_html_leads_with_topics_in_the_export_language():
    text = export_hierarchy(assemble_hierarchy(make_topic_build()), "html", language="ja")
    positions = [text.index(part) for part in ("交通", "道路と公共交通", "taxi", "健康", ">city<")]
    assert positions == sorted(positions)


def test_csv_round_trip_keeps_topics_and_their_translations():
    build = make_topic_build()
    hierarchy = assemble_hierarchy(build)
    imported = read_rules(export_hierarchy(hierarchy, "csv").encode(), "tags.csv")
    restored = assemble_hierarchy(build, imported.rules)
    assert get_structure(restored) == get_structure(hierarchy)
    assert [topic.get_local_name("ja") for topic in restored.topics] == ["交通", "健康"]
