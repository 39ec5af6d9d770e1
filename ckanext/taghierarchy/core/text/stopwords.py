"""Selection of stop words for the languages that occur in a corpus."""

from collections.abc import Mapping

import stopwordsiso

#: A language is in use if its stop words are this fraction of all tokens.
MIN_TOKEN_FRACTION = 0.03
#: At least this many distinct stop words of the language must occur too.
MIN_DISTINCT_WORDS = 3

# The library's English list would drop "fire", "research", "home" and hundreds like them.
_ENGLISH = """
    a about above across after again against all along already also although always am among an and
    another any are aren around as at be because been before being below between both but by can
    cannot could couldn d did didn do does doesn doing don done down during e each eg either else
    etc even ever every except few for from further g had has hasn have haven having he her here
    hers herself him himself his how however i ie if in into is isn it its itself just least less ll
    m many may me might more most much must my neither never no nor not now of off often on once one
    only onto or other others our ours out over own per please rather re s same several shall she
    should since so some still such t than that the their theirs them themselves then there
    therefore these they this those though three through throughout thus to together too toward
    towards two under unless until up upon us ve very via was wasn we well were weren what when
    where whereas whether which while who whom whose why will with within without would yet you your
"""
# Light verbs and formal nouns, in both their spellings, and the ending of a numeral such as 3つ.
_JAPANESE = "する 為る いる 居る ある 有る 在る できる 出来る こと 事 もの つ"
_DEFAULT_LANGUAGES = ("en", "ja", "ko")


def select_stop_words(counts: Mapping[str, int]) -> set[str]:
    """Return the stop words of the languages in use, given the `counts` of a corpus's words.

    One language's list cannot apply to another's texts: "war" and "die" are German stop words.
    """
    selected = {*_ENGLISH.split(), *_JAPANESE.split(), *stopwordsiso.stopwords("ko")}
    candidate_lists = [
        counts.keys() & stopwordsiso.stopwords(language)
        for language in sorted(stopwordsiso.langs().difference(_DEFAULT_LANGUAGES))
    ]
    min_token_count = MIN_TOKEN_FRACTION * sum(counts.values())

    def count_new_tokens(words: set[str]) -> int:
        new_words = [word for word in words - selected if len(word) > 1]
        return sum(map(counts.__getitem__, new_words)) * (len(new_words) >= MIN_DISTINCT_WORDS)

    while count_new_tokens(best := max(candidate_lists, key=count_new_tokens)) > min_token_count:
        selected |= best
    return selected
