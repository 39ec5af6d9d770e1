"""Read values from the pages and replies of a search."""

import re


def get_result_count(page):
    text = page.select_one(".search-form h1, .search-form h2").get_text()
    return int(re.sub(r"\D", "", text.split("found")[0]) or 0)


def get_counts_by_name(concepts):
    return {concept["name"]: concept["count"] for concept in concepts}


def get_facet_headings(page):
    return [heading.text.strip() for heading in page.select(".filters .module-heading")]
