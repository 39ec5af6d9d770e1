from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.hierarchy.redaction import redact_datasets
from tests.core.builds import TRANSPORT, make_test_build


def make_labelled_build():
    build = make_test_build(
        [["taxis", "secret"], ["taxi"], ["bus"], ["road"]],
        [(TRANSPORT.key, "road"), ("road", "taxi"), ("road", "bus")],
        [("taxi", "taxis")],
        [TRANSPORT],
    )
    build.labels = {key: ["a+b+c"] for key in (TRANSPORT.key, "road", "taxi", "bus", "secret")}
    return build


def test_redaction_removes_counts_tags_labels_and_figures_of_the_dataset():
    hierarchy = assemble_hierarchy(redact_datasets(make_labelled_build(), {"0"}))
    counts = {concept.name: concept.dataset_count for concept in hierarchy.concepts}
    assert counts == {"Transport": 0, "road": 1, "taxi": 1, "bus": 1}
    assert [concept.name for concept in hierarchy.concepts if concept.labels] == ["bus"]
    (link,) = hierarchy.get_parents(hierarchy.find_concept("taxi")).values()
    assert (link.reason.kind, link.reason.numbers) == ("redacted", ())


def test_redaction_leaves_the_original_build_unchanged():
    build = make_labelled_build()
    stored = build.to_bytes()
    redact_datasets(build, {"0"})
    assert build.to_bytes() == stored
    assert redact_datasets(build, {"unknown"}) is build
