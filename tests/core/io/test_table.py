"""Rules from CSV and TSV files."""

import pytest

from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.core.hierarchy.rules import Rule
from ckanext.taghierarchy.core.io import files
from ckanext.taghierarchy.core.io.readers import ReadOptions, csv_rows, read_rules
from ckanext.taghierarchy.core.io.readers.cycles import drop_cyclic_rules

TABLE = "broader,narrower\n災害,防災\nenergy,wind power\n"
LINKS = [Rule("link", "災害", "防災"), Rule("link", "energy", "wind power")]


def read_csv(text, site_rules=(), **options):
    """Return the rules and the problems' messages."""
    parsed = read_rules(text.encode(), "links.csv", ReadOptions(**options))
    parsed = drop_cyclic_rules(parsed, site_rules)
    return list(parsed.rules), list(map(str, parsed.problems))


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        TABLE.replace(",", ";"),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", " , "),
        TABLE.replace("\n", ",,\n,,,\n\n"),
        "Our tags; April\n\n" + TABLE,
        "sep=;\n" + TABLE.replace(",", ";"),
        TABLE.replace("broader,narrower", "Broader Term,NARROWER"),
        TABLE.replace("broader,narrower", "上位語,下位語"),
        TABLE.replace("broader,narrower", "Category,Sub-category"),
        TABLE + TABLE,
        'note,child,parent\n"two\nlines",防災,災害\n,"wind power",energy',
        "term_name,parent\n災害,\n防災,災害\nwind power,energy",
        "タグ,親タグ\n防災,災害\nwind power,energy",
        "id,name,parent\n1,防災,災害\n2,wind power,energy",
        "id,label,parent_id\n1,防災,4\n2,energy,\n3,wind power,2\n4,災害,0",
        "code,name,parent\nA,災害,\nB,防災,A\nC,energy,\nD,wind power,C",
        "Level 2,Level 1\n,災害\n防災,災害\nwind power,energy",
        "大分類,中分類,小分類\n災害,,\n,防災,\nenergy,,wind power",
    ],
)
def test_table_layouts_give_same_links(text):
    assert read_csv(text) == (LINKS, [])


def test_level_columns_inherit_blank_leading_cells():
    rules, problems = read_csv("level 1,level 2,level 3\n,orphan\na,b,c\n,,d\n,e,f\ng\n,h")
    assert [rule.subject + rule.object for rule in rules] == ["ab", "bc", "bd", "ae", "ef", "gh"]
    assert problems == ["Line 2 was left out. It needs a broader and a narrower tag"]


def test_repeated_id_is_reported():
    assert read_csv("id,label,parent_id\n1,a,\n1,b,\n2,c,1") == (
        [Rule("link", "a", "c")],
        ["Line 3 repeats the id “1”, which refers to its first row"],
    )


def test_unknown_parent_id_is_reported():
    assert read_csv("id,label,parent_id\n1,a,\n2,b,1\n3,c,9") == (
        [Rule("link", "a", "b")],
        ["Line 4 was left out. No row has the id “9”"],
    )


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("災害\t防災\nenergy\twind power\n", "first column was read as the broader"),
        ("Stichwort,parent\n防災,災害\nwind power,energy", "“parent” as the broader column"),
    ],
)
def test_assumed_layout_is_reported(text, notice):
    rules, (problem,) = read_csv(text)
    assert rules == LINKS
    assert notice in problem


def test_heading_word_in_data_row_is_not_taken_for_header():
    rules, _ = read_csv("sea,cod\nfamily,child\nparent,father\n")
    assert [rule.subject for rule in rules] == ["sea", "family", "parent"]


def test_cell_is_split_at_line_breaks_and_reported_for_commas():
    text = 'broader,narrower\nfish,"cod\neel"\ntree,"oak, elm"'
    rules, (split_notice, problem) = read_csv(text)
    assert "several tags, first on line 2" in split_notice
    assert [rule.object for rule in rules] == ["cod", "eel", "oak, elm"]
    assert "“oak, elm” on line 4" in problem
    assert read_csv(text, site_tags={"oak, elm"}) == (rules, [split_notice])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("energy,", "It needs a broader"),
        (",solar", "It needs a broader"),
        ("cave, vuote,grotte", "It has more cells"),
        ("Flora,flora", "are the same tag"),
        ("防災,災害", "would form a cycle"),
        ("cod,fish", "would form a cycle"),
        ("torsk,cod", "would form a cycle"),
        ("a," + "b" * 501, "500 characters at most"),
    ],
)
def test_bad_row_is_reported_with_line_and_others_are_used(row, cause):
    site_rules = [Rule("link", "fish", "cod"), Rule("merge", "cod", "torsk")]
    rules, (problem,) = read_csv(TABLE + row, site_rules)
    assert rules == LINKS
    assert problem.startswith("Line 4 was left out.")
    assert cause in problem


def test_merge_across_site_link_is_reported_with_line():
    text = 'broader,narrower,tags,datasets\nsea,fish,"fish\ncod",3\n'
    rules, (problem,) = read_csv(text, [Rule("link", "fish", "cod")])
    assert rules == [Rule("link", "sea", "fish")]
    assert problem.startswith("Line 2 was left out. “fish” and “cod” cannot be merged")


def test_shift_jis_is_read_only_when_chosen():
    data = (TABLE + "髙齢,①\n").encode("cp932")
    with pytest.raises(InputError, match=r"Line 2 is not utf-8 text\. Choose the encoding"):
        read_rules(data, "links.csv")
    parsed = read_rules(data, "links.csv", ReadOptions(encoding="Shift_JIS"))
    assert list(parsed.rules) == [*LINKS, Rule("link", "髙齢", "①")]


@pytest.mark.parametrize(
    ("text", "filename", "cause"),
    [
        ("PK", "links.xlsx", "is a workbook. Save it as CSV"),
        ("PK", "links.zip", r"compressed archive \(.zip\). Extract it"),
        ("x", "thesaurus.ttl.gz", r"compressed archive \(.gz\). Extract it"),
        ("{}", "thesaurus.jsonld", "JSON-LD. Convert"),
        (" \n", "links.csv", "is empty"),
        ("broader,narrower\n", "links.csv", "no rows below"),
        ("id,parent_id\n1,\n2,1", "links.csv", "needs the columns “id” and “label”"),
        ("a,b,c\nd,e,f", "links.csv", "needs a header row"),
        (TABLE + 'a,"b\nc,d', "links.csv", "Line 4 is not valid CSV"),
        pytest.param(TABLE + "," * 20_000, "links.csv", "Line 4 has more than", id="columns"),
        pytest.param(TABLE + "," * 2_000_000, "links.csv", "line 4 is longer", id="row"),
        pytest.param(TABLE + '"\n",' * 300_000, "links.csv", "line 4 is longer", id="quoted row"),
    ],
)
def test_unusable_file_error_names_cause(text, filename, cause):
    with pytest.raises(InputError, match=cause):
        read_rules(text.encode(), filename)


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [
        (files, "MAX_RULES", "more than 1 rules"),
        (files, "MAX_BYTES", "larger than"),
        (csv_rows, "MAX_LINES", "more than 1 lines"),
    ],
)
def test_table_over_limit_is_refused(monkeypatch, module, limit, cause):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(InputError, match=cause):
        read_csv(TABLE)
