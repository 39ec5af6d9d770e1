"""Rank a site's tags for a draft dataset.

This module exports the inference API. A build calls `training.train_suggester`.
"""

from .limits import MAX_TAGS, MAX_TEXT_LENGTH, check_draft
from .suggester import Suggester, Suggestion

__all__ = ["MAX_TAGS", "MAX_TEXT_LENGTH", "Suggester", "Suggestion", "check_draft"]
