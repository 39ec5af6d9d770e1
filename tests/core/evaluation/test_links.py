import json

import pytest
from click.testing import CliRunner

from ckanext.taghierarchy.core.cli import main
from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.evaluation.links import Reference, Score
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.hierarchy.build import LearnedRelations, Link
from ckanext.taghierarchy.core.hierarchy.reasons import Reason
from ckanext.taghierarchy.core.pipeline import make_build

SKOS = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<urn:a> a skos:Concept ; skos:prefLabel "Energy"@en, "energetika"@cs .
<urn:b> a skos:Concept ; skos:prefLabel "Coal"@en, "uhlí"@cs ; skos:broader <urn:a> .
"""


def score_links(reference, links):
    """Score links between letters. Every letter is on five datasets, except x, which is on one."""
    corpus = Corpus([Dataset(tags=tuple("abcd"))] * 5 + [Dataset(tags=("x",))])
    relations = LearnedRelations([Link(a, b, 1.0, Reason("rule")) for a, b in links])
    hierarchy = assemble_hierarchy(make_build(corpus, "auto", relations))
    return Reference([tuple(link) for link in reference], corpus).score(hierarchy)


def test_score_is_perfect_for_reference_links_in_any_case():
    assert score_links(["AB", "BC"], ["ab", "bc"]) == Score(2, 1, 1, 1, 1)


def test_score_counts_grandparent_link_for_precision_only():
    assert score_links(["ab", "bc"], ["ac"]) == Score(1, 1, 0, 0, 1)


def test_subtree_score_counts_descendants_of_wrong_link():
    assert score_links(["ab", "cd"], ["bc", "cd"]) == Score(2, 0.5, 0.5, 0.5, 1 / 3)


def test_score_keeps_paths_through_unjudged_tags():
    assert score_links(["ax", "xb"], ["ac", "cb"]) == Score(1, 1, 1, 1, 1)


def test_score_is_zero_without_links():
    assert score_links(["ab"], []) == Score(0, 0, 0, 0, 0)


@pytest.fixture
def run_evaluate(tmp_path):
    tag_lists = [["energy", "coal"]] * 5 + [["energy"]] * 3
    lines = (json.dumps({"title": "t", "tags": [{"name": t} for t in tags]}) for tags in tag_lists)
    (tmp_path / "dump.jsonl").write_text("\n".join(lines))

    def invoke_command(reference, *options, name="reference.tsv"):
        (tmp_path / name).write_bytes(reference.encode(errors="surrogateescape"))
        paths = [str(tmp_path / "dump.jsonl"), str(tmp_path / name)]
        return CliRunner().invoke(main, ["evaluate", *paths, *options])

    return invoke_command


def parse_output(result):
    return [json.loads(line) for line in result.output.splitlines() if line.startswith("{")]


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("r.tsv", "\ufeffEnergy\tCoal\r\n\r\n"),
        ("r.tsv", "narrower\tbroader\ncoal\tenergy\n"),
        ("r.csv", "broader,narrower\nenergy,coal\n"),
        ("r", "energy\tcoal\n"),
        ("r.ttl", SKOS),
    ],
)
def test_evaluate_reads_every_importable_reference(run_evaluate, name, reference):
    assert parse_output(run_evaluate(reference, name=name)) == [Score(1, 1, 1, 1, 1)._asdict()]


def test_evaluate_sweep_lists_best_bounds_first(run_evaluate, tmp_path):
    (tmp_path / "vectors.txt").write_text("2 2\nenergy 1 0\ncoal 1 1\n")
    options = "--method", "paper", "--sweep", "--vectors", str(tmp_path / "vectors.txt")
    rows = parse_output(run_evaluate("energy\tcoal", *options))
    assert rows[0]["f1"] == 1 > rows[-1]["f1"]
    assert all(row["f1"] == (row["alpha"] < 0.707 < row["beta"]) for row in rows)


@pytest.mark.parametrize(
    ("reference", "options", "message"),
    [
        ("energy\noil", [], "reference.tsv: The file needs a header"),
        ("\udcff\tcoal", [], "is not utf-8 text"),
        ("fish\tcod", [], "links no two tags"),
        ("energy\tcoal", ["--sweep"], "needs --method paper"),
    ],
)
def test_evaluate_names_cause_of_unusable_input(run_evaluate, reference, options, message):
    result = run_evaluate(reference, *options)
    assert result.exit_code != 0
    assert message in result.output


def test_evaluate_reports_skipped_reference_line(run_evaluate):
    result = run_evaluate("energy\tcoal\nenergy,oil")
    assert "Line 2 was left out" in result.output
    assert parse_output(result)[0]["f1"] == 1
