"""Extract the plugin's strings, and update its translation catalogs.

./dev run python -m devtools.messages
"""

from babel.messages import Catalog, mofile, pofile
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir

from devtools import ROOT

DOMAIN = "ckanext-taghierarchy"
PACKAGE = ROOT / "ckanext/taghierarchy"
I18N_DIRECTORY = PACKAGE / "i18n"
EXTRACTORS = [("**.py", "python"), ("templates/**.html", "ckan.lib.extract:extract_ckan")]


def extract_messages() -> Catalog:
    template = Catalog(project=DOMAIN, header_comment="# The strings of ckanext-taghierarchy.")
    keywords = {**DEFAULT_KEYWORDS, "ungettext": (1, 2)}
    for path, _, message, *_ in extract_from_dir(PACKAGE, EXTRACTORS, keywords=keywords):
        template.add(message, locations=[(path, 0)])
    return template


def main() -> None:
    template = extract_messages()
    with (I18N_DIRECTORY / f"{DOMAIN}.pot").open("wb") as file:
        pofile.write_po(file, template, width=100, omit_header=True)
    for path in I18N_DIRECTORY.glob(f"*/LC_MESSAGES/{DOMAIN}.po"):
        with path.open("rb") as source:
            catalog = pofile.read_po(source)
        catalog.update(template, no_fuzzy_matching=True)
        with path.open("wb") as file:
            pofile.write_po(file, catalog, width=100, no_location=True, ignore_obsolete=True)
        with path.with_suffix(".mo").open("wb") as file:
            mofile.write_mo(file, catalog)


if __name__ == "__main__":
    main()
