"""On mutated input, each reader returns a valid result or raises `InputError`."""

import json
import os
import random
from contextlib import suppress

import pytest

from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.core.hierarchy.rules import Rule, check_acyclic
from ckanext.taghierarchy.core.io.backup import RuleRecord, read_backup, write_backup
from ckanext.taghierarchy.core.io.readers import read_rules
from ckanext.taghierarchy.core.io.readers.cycles import drop_cyclic_rules
from ckanext.taghierarchy.core.io.sources import read_source

ITERATIONS = int(os.environ.get("TAGHIERARCHY_FUZZ_ITERATIONS", "200"))
SKOS = "http://www.w3.org/2004/02/skos/core#"
RULE_FILES = {
    "pairs.csv": 'broader,narrower\na,b\nb,"c\nd"\nd,a\n',
    "plain.tsv": "a\tb\nb\tc\n",
    "ids.csv": "id,label,parent_id\n1,a,\n2,b,1\n3,c,2\n",
    "levels.csv": "level 1,level 2,level 3\na,b,c\n,,d\n,e\n",
    "export.csv": 'broader,narrower,tags,datasets\n,G,,0\nG,A,"a\nb",2\nA,c,c,1\n',
    "thesaurus.ttl": f"""@prefix s: <{SKOS}> .
        <a> s:prefLabel "a"@en, "x"@de ; s:altLabel "c" ; s:narrower <b> .
        <b> s:prefLabel "b"@en ; s:broaderTransitive <c> . <c> s:prefLabel "c" .""",
    "thesaurus.rdf": f"""<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
        xmlns="{SKOS}"><Concept r:about="a"><prefLabel xml:lang="en">a</prefLabel><narrower>
        <Concept><prefLabel r:parseType="Literal"><b>b</b></prefLabel></Concept>
        </narrower></Concept></r:RDF>""",
}
FRAGMENTS = [
    *',;\t\n\r"<>@#&{}[]\\\0 abc1²İ\u2028',
    "\\ud800",
    "&#0;",
    "9" * 5000,
    "parent",
    "第1階層",
]
JSON_VALUES = [None, True, 0, 1.5, 10**30, "", "\0", "\ud800", "2026-W01", [], [[]], [None], {}]
JSON_VALUES += [{"name": {}}, {"key": []}, [{"key": []}], {"@value": []}, {"en": 1}, {"result": 1}]
RECORD = {
    "id": "1",
    "title": {"en": "t"},
    "notes": "n",
    "title_translated": {"ja": "題"},
    "type": "dataset",
    "tags": [{"name": "a"}],
    "keywords": {"en": ["b"]},
    "extras": [{"key": "k", "value": "v"}],
    "organization": {"name": "o"},
    "theme": [{"prefLabel": "p"}],
}


def mutate_text(text, rng):
    for _ in range(rng.randint(1, 4)):
        start, end = sorted(rng.randrange(len(text) + 1) for _ in range(2))
        insertion = rng.choice([rng.choice(FRAGMENTS), text[start:end], ""])
        text = text[:start] + insertion + text[start + rng.randrange(3) :]
    return text


def mutate_json(value, rng):
    """Replace one randomly chosen descendant of `value`."""
    if not isinstance(value, dict | list) or rng.random() < 0.15:
        return rng.choice(JSON_VALUES)
    copy = value.copy()
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy[key] = mutate_json(value[key], rng)
    return copy


def iter_json_mutations(document):
    rng = random.Random(0)
    for _ in range(ITERATIONS):
        yield json.dumps(mutate_json(document, rng))
        yield mutate_text(json.dumps(document), rng)


@pytest.mark.parametrize("filename", RULE_FILES)
def test_read_rules_gives_storable_acyclic_rules_or_input_error(filename):
    rng, parsed_count = random.Random(0), 0
    for _ in range(ITERATIONS):
        try:
            parsed = read_rules(mutate_text(RULE_FILES[filename], rng).encode(), filename)
        except InputError as error:
            assert "b'" not in str(error)
            continue
        parsed = drop_cyclic_rules(parsed)
        check_acyclic(list(parsed.rules))
        for rule in parsed.rules:
            rule.validate()
        assert all(str(problem).encode() for problem in parsed.problems)
        parsed_count += 1
    assert parsed_count


def test_read_backup_gives_serializable_records_or_input_error():
    backup = json.loads(write_backup([RuleRecord(Rule("link", "a", "b"), "admin", None, "batch")]))
    backup["rules"][0]["created"] = "2026-04-01T09:30:00+09:00"
    results = []
    for text in iter_json_mutations(backup):
        with suppress(InputError):
            results.append(read_backup(text))
    assert results
    assert all(read_backup(write_backup(records)) == records for records in results)


@pytest.mark.parametrize(
    "document", [RECORD, {"result": {"count": 1, "results": [RECORD]}}, {"dataset": [RECORD]}]
)
def test_read_source_gives_text_fields_or_input_error(tmp_path, document):
    path, datasets = tmp_path / "dump.json", []
    for text in iter_json_mutations(document):
        path.write_bytes(text.encode())
        with suppress(InputError):
            datasets += read_source(str(path))
    assert datasets
    for dataset in datasets:
        texts = dataset.key, dataset.title, dataset.notes, dataset.organization
        assert all(isinstance(text, str) for text in (*texts, *dataset.tags, *dataset.groups))
