"""Words that describe a document rather than its subject. The lists are model-written."""

from ..text.lexicon import CATALOGUE_TERMS, DATE_UNITS, FUNCTION_WORDS, get_month_names
from ..text.stemmer import stem_word

_DELIMITERS = """
    list listing table summary overview result detail total number count file version edition
    appendix annex part vol volume page annual annually monthly weekly daily quarterly yearly
    current historical historic archived archive latest final new old updated update deprecated
    fiscal ytd date report statistic dashboard database view layer location map
    一覧 概要 結果 資料 本文 全文 目次 表紙 別紙 別添 参考 抜粋 要旨 詳細 形式 様式 リスト ファイル
    年報 月報 季報 週報 速報 確報 報告 白書 年鑑 総覧 要覧 名簿 状況 実績 現況 現状 推移 件数 総数
    現在 時点 以前 以降 関連 関係 公表 開催 実施 改定 改訂 策定 知らせ 案内 紹介 まとめ オープン
    第 回 期 次 号 章 編 別 等 各 他 数 表 図 局 課 及び 毎月 毎年 上半期 下半期 四半期
    以上 以下 未満 丁目 レポート ライブラリー
    本編 図表 集計 画像 全般 全体 動向 全国 都内 道内 府内 県内 区内 市内
"""
_NONFINAL_MODIFIERS = """
    public national regional local general federal social level
    基本 基礎 総合 特別 一般 主要 推進 促進 検討 専門 実態 対応 構築 強化
    発生 設置 対象 支給 進捗 共通 的 立
"""
_MODIFIERS = """
    city state county council department office
    service program programme project plan system management survey study analysis assessment
    area site zone point activity application request record index indicator type code rate
    統計 調査 計画 事業 施策 対策 方針 指針 制度 管理 施設 センター 活動 事務
    業務 協議 審議 委員 会議 部会 分科 評価 分析 支援 利用 地域 地区
    国立 公立 私立 取組 取り組み 整備 使用 公営
    都 道 府 県 市 区 町 村 民 都民 県民 市民 区民 会 所 部 書 集 者 性 化 率
"""

#: Stems that end a phrase, so that no proposed term has them.
DELIMITER_STEMS = frozenset(
    map(
        stem_word,
        (
            *_DELIMITERS.split(),
            *CATALOGUE_TERMS,
            *DATE_UNITS,
            *FUNCTION_WORDS,
            *get_month_names("en"),
        ),
    )
)
#: Stems that a term may have, but not consist of: 国勢調査 is a term, and 基礎調査 is not.
MODIFIER_STEMS = frozenset(map(stem_word, (_MODIFIERS + _NONFINAL_MODIFIERS).split()))
#: Modifiers that do not end a term: 住民基本台帳 is a term, and 住民基本 is not.
NONFINAL_STEMS = frozenset(map(stem_word, _NONFINAL_MODIFIERS.split()))
