"""Rules and top concepts from SKOS files."""

import socket

import pytest

from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.core.hierarchy.rules import Rule, check_acyclic
from ckanext.taghierarchy.core.io import files
from ckanext.taghierarchy.core.io.readers import ReadOptions, rdf, read_rules
from ckanext.taghierarchy.core.io.readers.cycles import drop_cyclic_rules
from ckanext.taghierarchy.core.io.readers.topic_scheme import read_topic_scheme

PREFIXES = """
    @prefix : <http://thesaurus.example/> .
    @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
    @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
    @prefix iso: <http://purl.org/iso25964/skos-thes#> .
    @prefix owl: <http://www.w3.org/2002/07/owl#> .
    @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
MULTILINGUAL = """
    :a skos:prefLabel "biology"@en, "Biologie"@de, "biologie"@cs ; skos:narrower :b .
    :b skos:prefLabel "species"@en-GB, "Art"@de, "druh"@cs .
"""


def read_turtle(statements, filename="thesaurus.ttl", **options):
    parsed = read_rules((PREFIXES + statements).encode(), filename, ReadOptions(**options))
    parsed = drop_cyclic_rules(parsed)
    check_acyclic(list(parsed.rules))
    return parsed


def read_xml(doctype="", label="energy", filename="thesaurus.RDF"):
    text = f"""<?xml version="1.0"?>{doctype}
        <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
                 xmlns="http://www.w3.org/2004/02/skos/core#">
          <Concept rdf:about="#a">
            <prefLabel>{label}</prefLabel><narrower rdf:resource="#b"/>
          </Concept>
          <Concept rdf:about="#b"><prefLabel>wind</prefLabel></Concept>
        </rdf:RDF>"""
    return read_rules(text.encode(), filename)


def format_problems(parsed):
    return list(map(str, parsed.problems))


@pytest.mark.parametrize(
    ("text", "filename", "message"),
    [
        ("<a> <b> <c> .\n<a> <b> é .", "a.ttl", "The file is not valid Turtle. Check line 2."),
        ("<a>\n<b></a>", "a.xml", "The file is not valid RDF/XML. Check line 2."),
        ("<a> <b> <c> .", "a.ttl", "The file holds no SKOS concept with a label"),
    ],
)
def test_unusable_file_error_has_no_parser_output(text, filename, message):
    with pytest.raises(InputError) as error:
        read_rules(text.encode(), filename)
    assert str(error.value) == message


def test_label_count_over_limit_stops_parsing(monkeypatch):
    monkeypatch.setattr(rdf, "MAX_LABELS", 1)
    with pytest.raises(InputError, match="more than 1 labels"):
        read_turtle(':a skos:prefLabel "a"; skos:altLabel "b" . Not Turtle')


def test_link_count_over_limit_is_refused(monkeypatch):
    monkeypatch.setattr(files, "MAX_RULES", 1)
    with pytest.raises(InputError, match="more than 1 rules"):
        read_turtle(":a skos:narrower :b, :c .")


def test_thesaurus_gives_links_and_merges_and_reports_dangling_links():
    parsed = read_turtle(
        """
        :e skos:prefLabel "エネルギー"@ja, "Energy"@en ; skos:narrower :w, :missing .
        :w skos:altLabel "wind power" ; skos:prefLabel "Wind"@en ; skos:broader :e .
        :s xl:prefLabel [ xl:literalForm "Solar"@en ] ; skos:broader :e .
        :scheme a skos:ConceptScheme ; skos:prefLabel "Subjects"@en, "主題"@ja .
    """,
        language="all",
    )
    assert list(parsed.rules) == [
        Rule("link", "Energy", "Wind"),
        Rule("link", "Energy", "Solar"),
        Rule("merge", "Energy", "エネルギー"),
        Rule("merge", "Wind", "wind power"),
    ]
    assert [p.fields["narrower"] for p in parsed.problems] == ["http://thesaurus.example/missing"]


def test_shared_label_merges_no_concepts():
    parsed = read_turtle("""
        :a skos:prefLabel "Finance" ; skos:altLabel "bank", "rivers" ; skos:narrower :b .
        :b skos:prefLabel "Loans" .
        :c a skos:Concept ; skos:prefLabel "Rivers" ; skos:altLabel "Bank" .
    """)
    assert list(parsed.rules) == [Rule("link", "Finance", "Loans")]
    assert format_problems(parsed) == [
        "“bank” names 2 concepts, and was left out",
        "“rivers” names 2 concepts, and was used only for “Rivers”",
    ]


def test_paths_are_kept_through_concept_without_assigned_label():
    parsed = read_turtle("""
        :a skos:prefLabel "Metals" ; skos:narrower :b .
        :b skos:prefLabel "Mercury" ; skos:narrower :c .
        :c skos:prefLabel "Amalgam" .
        :d skos:prefLabel "Planets" ; skos:narrower :e, :f .
        :e skos:prefLabel "Mercury" .
        :f skos:prefLabel "planets" ; skos:narrower :g .
        :g skos:prefLabel "Mars" .
    """)
    assert list(parsed.rules) == [
        Rule("link", "Metals", "Amalgam"),
        Rule("link", "Planets", "Mars"),
    ]


def test_link_that_closes_cycle_is_dropped():
    parsed = read_turtle("""
        :a skos:prefLabel "a" ; skos:narrower :a, :b .
        :b skos:prefLabel "b" ; skos:narrower :a .
    """)
    assert list(parsed.rules) == [Rule("link", "a", "b")]
    assert "would form a cycle" in format_problems(parsed)[0]


def test_short_xml_entity_is_expanded():
    parsed = read_xml('<!DOCTYPE r [<!ENTITY e "energy">]>', "&e;")
    assert list(parsed.rules) == [Rule("link", "energy", "wind")]


@pytest.mark.parametrize(
    "declarations",
    [
        '<!ENTITY e SYSTEM "{file}">',
        '<!ENTITY % p SYSTEM "{file}"> %p;',
        '<!ENTITY a "aaaa"><!ENTITY e "&a;&a;&a;">',
        '<!ENTITY a "aaaa"><!ENTITY e "&#38;a;&#38;a;">',
        f'<!ENTITY e "{"a" * 100_000}">',
        '<!ATTLIST Concept note CDATA "aaaa">',
    ],
    ids=["external", "parameter", "nested", "nested by number", "large", "default attribute"],
)
def test_unsafe_xml_declarations_are_refused(tmp_path, declarations):
    file = tmp_path / "private.txt"
    file.write_text("private")
    doctype = f"<!DOCTYPE r [{declarations.format(file=file.as_uri())}]>"
    with pytest.raises(InputError, match="declares XML entities"):
        read_xml(doctype, "&e;" * 1000)


def test_parser_opens_no_url():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        assert Rule("link", "energy", "wind") in read_xml(f'<!DOCTYPE r SYSTEM "{url}">').rules
        imports = f"<{url}> <http://www.w3.org/2002/07/owl#imports> <{url}more> ."
        assert read_turtle(f'{imports} :a skos:prefLabel "a" ; skos:broader <{url}> .').rules == {}
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [("link", "biology", "species")]),
        ({"site_tags": {"species", "art"}}, [("link", "biology", "species")]),
        ({"site_tags": {"species", "art"}, "site_locale": "de"}, [("link", "Biologie", "Art")]),
        ({"site_tags": {"druh"}}, [("link", "biologie", "druh")]),
        ({"language": "DE"}, [("link", "Biologie", "Art")]),
        (
            {"language": "cs,en"},
            [
                ("link", "biologie", "druh"),
                ("merge", "biologie", "biology"),
                ("merge", "druh", "species"),
            ],
        ),
    ],
)
def test_labels_are_used_only_in_selected_languages(options, expected):
    parsed = read_turtle(MULTILINGUAL, **options)
    assert list(parsed.rules) == expected
    assert parsed.available_languages == ["cs", "de", "en"]


def test_language_absent_from_file_is_refused():
    with pytest.raises(InputError, match=r"language “fr”\. It has: cs, de, en"):
        read_turtle(MULTILINGUAL, language="fr")


def test_untagged_labels_that_match_site_are_not_merged_with_translations():
    statements = (
        ':a skos:prefLabel "biology" ; skos:narrower [ skos:prefLabel "species", "Art"@de ] .'
    )
    parsed = read_turtle(statements, site_tags={"biology", "species", "art"})
    assert list(parsed.rules) == [Rule("link", "biology", "species")]


def test_concept_without_label_in_language_is_bypassed_and_reported():
    parsed = read_turtle("""
        :a skos:prefLabel "fish"@en ; skos:narrower :b .
        :b skos:prefLabel "Dorsche"@de ; skos:narrower [ skos:prefLabel "cod"@en ] .
    """)
    assert list(parsed.rules) == [Rule("link", "fish", "cod")]
    assert "no label in the chosen language: 1" in format_problems(parsed)[0]


@pytest.mark.parametrize(
    "statements",
    [
        ':b skos:prefLabel "cod" ; iso:broaderGeneric :a .',
        ':b skos:prefLabel "cod" . :a iso:narrowerPartitive :b .',
        ':b skos:prefLabel "cod" ; iso:broaderInstantial :a .',
        ':b skos:prefLabel "cod" ; skos:broaderTransitive :a .',
        ':b skos:prefLabel "cod" ; skos:broader :a ; skos:broaderTransitive [ rdfs:label "sea" ] .',
        ':b rdfs:label "cod" ; skos:broader :a .',
        ':b skos:prefLabel "cod" ; rdfs:label "Concept 12" ; skos:broader :a .',
    ],
)
def test_link_and_label_properties_give_same_link(statements):
    parsed = read_turtle(':a skos:prefLabel "fish" . ' + statements)
    assert (list(parsed.rules), parsed.problems) == ([Rule("link", "fish", "cod")], [])


def test_deprecated_concepts_give_no_rule_and_keep_no_label():
    parsed = read_turtle("""
        :a skos:prefLabel "fish" ; skos:narrower :b, :c .
        :b skos:prefLabel "cod" ; owl:deprecated false .
        :c skos:prefLabel "whale" ; owl:deprecated true .
        :d a skos:Concept ; skos:prefLabel "cod" ; owl:deprecated true .
    """)
    assert list(parsed.rules) == [Rule("link", "fish", "cod")]
    assert format_problems(parsed) == ["Deprecated concepts that were left out: 2"]


def test_file_without_links_is_reported():
    parsed = read_turtle(':a a skos:Concept ; skos:prefLabel "cod" ; skos:altLabel "torsk" .')
    assert format_problems(parsed) == ["The file gives no broader or narrower link"]


@pytest.mark.parametrize("filename", ["a.txt", "a.skos", "a.owl"])
def test_syntax_is_recognized_despite_extension(filename):
    assert list(read_xml(filename=filename).rules) == [Rule("link", "energy", "wind")]
    assert list(read_turtle(MULTILINGUAL, filename).rules) == [Rule("link", "biology", "species")]


def test_xml_literal_is_reduced_to_its_text():
    label = 'sea</prefLabel><altLabel rdf:parseType="Literal">CO<sub>2</sub> sink</altLabel>'
    label += f'<note rdf:parseType="Literal">{"<p>x</p>" * 20_000}</note><prefLabel>'
    assert list(read_xml(label=label).rules) == [
        Rule("link", "sea", "wind"),
        Rule("merge", "sea", "CO2 sink"),
    ]


@pytest.mark.parametrize(
    "statement", [":s skos:hasTopConcept :a . :c a skos:Concept ; rdfs:label 'c' .", ""]
)
def test_topic_scheme_has_declared_or_else_parentless_concepts(tmp_path, statement):
    path = tmp_path / "topics.ttl"
    path.write_text(PREFIXES + MULTILINGUAL + statement)
    (definition,) = read_topic_scheme(path)
    assert definition.topic.names == {"en": "biology", "de": "Biologie", "cs": "biologie"}
