"""The words that the sample is made of."""

from typing import NamedTuple

CATEGORIES = ("economy", "politics", "science", "society", "sports")


class Language(NamedTuple):
    lasting: dict[str, list[str]]
    # In the order in which they come and go.
    passing: dict[str, list[str]]
    moving: str
    common: list[str]
    syllables: list[str]
    title: str
    sentences: list[str]
    separator: str


def _by_category(*lines: str) -> dict[str, list[str]]:
    return {category: line.split() for category, line in zip(CATEGORIES, lines, strict=True)}


ENGLISH = Language(
    lasting=_by_category(
        "market profit bank export investor wage",
        "election minister parliament ballot cabinet treaty",
        "laboratory experiment physicist theory molecule journal",
        "school police hospital neighbour court family",
        "league coach stadium goal tournament athlete",
    ),
    passing=_by_category(
        "tariff merger stimulus shortage inflation mortgage semiconductor currency dividend",
        "referendum coalition scandal summit sanction archive primary veto amendment",
        "genome asteroid vaccine telescope fusion algorithm lander superconductor enzyme",
        "flood pension quarantine commute shelter wildfire childcare tourism fraud",
        "skating rugby marathon surfing football baseball fencing cycling volleyball",
    ),
    moving="earthquake",
    common="report plan week city group record change future result question meeting decision".split(),
    syllables="ka zu mor vel tri qua dex lo nim sar bex ul".split(),
    title="{} and the {}",
    sentences=[
        "the {} was linked to the {} after the {}.",
        "talk of the {} has turned to the {} and the {}.",
        "a new {} follows the {}, despite the {}.",
    ],
    separator=" ",
)

JAPANESE = Language(
    lasting=_by_category(
        "市場 利益 銀行 輸出 投資 賃金",
        "選挙 大臣 国会 投票 内閣 条約",
        "研究 実験 物理 理論 分子 論文",
        "学校 警察 病院 住民 裁判 家族",
        "試合 監督 球場 得点 大会 選手",
    ),
    passing=_by_category(
        "関税 合併 給付 品薄 物価 金利 半導体 為替 配当",
        "改憲 連立 疑惑 首脳 制裁 解散 派閥 与党 法案",
        "ゲノム 小惑星 ワクチン 望遠鏡 核融合 量子 月面 超伝導 酵素",
        "豪雨 年金 隔離 通勤 避難 火災 保育 観光 詐欺",
        "スケート ラグビー マラソン サーフィン サッカー 野球 フェンシング 競輪 バレーボール",
    ),
    moving="地震",
    common="報告 計画 今週 地域 団体 記録 変化 将来 結果 問題 会議 決定".split(),
    syllables=list("ヌゾペモギザヘボネグ"),
    title="{}と{}",
    sentences=["{}をめぐり、{}と{}が話題になった。", "{}の後で、{}は{}に及んだ。", "新たな{}が{}を受けて{}となる。"],
    separator="",
)

LANGUAGES = (ENGLISH, JAPANESE)
