"""Which column holds which field, and what kind of table that makes."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache

from driftcat.settings.reading import ColumnSettings

# A folder of one of these names is as likely to be a message queue's topic or a storage class.
LOOSE_CATEGORY_NAMES = "section genre class topic ジャンル 面種 分野"
# Groups of names, best first. Two columns from one group are ambiguous.
USUAL_NAMES = {
    "id": ["id", "article_id doc_id document_id news_id story_id post_id 記事id 記事番号 文書id 文書番号 管理番号"],
    "date": [
        "date",
        "published published_at published_on published_date publish_date publication_date pub_date date_published "
        "article_date 日付 年月日 掲載日 掲載日時 掲載年月日 公開日 公開日時 発行日 配信日 配信日時 投稿日 投稿日時",
        "datetime timestamp created created_at posted_at 日時 作成日 作成日時",
        "year 年 掲載年 発行年",
    ],
    "title": ["title", "headline heading 見出し 見出 タイトル 記事タイトル 題名 表題 件名"],
    "text": [
        "text",
        "body content contents body_text full_text article_text article_body 本文 記事本文 テキスト",
        "article 記事 内容",
    ],
    "category": [
        "category",
        "label category_name カテゴリ カテゴリー カテゴリ名 ラベル 分類",
        "categories labels category_code category_id カテゴリコード 分類コード",
        LOOSE_CATEGORY_NAMES,
    ],
    "updated_at": ["updated_at", "updated modified modified_at last_modified 更新日 更新日時"],
    "picked_by": ["picked_by"],
}
# Objects in which Elasticsearch, Label Studio, Django, JSON:API and GraphQL keep a record's own fields.
ENVELOPES = ("_source", "data", "fields", "attributes", "node")
_SEPARATORS = re.compile(r"[\s_\-\ufeff]")


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    return _SEPARATORS.sub("", unicodedata.normalize("NFKC", name).casefold())


_RANKS = {
    field: {name_key(name): rank for rank, group in enumerate(groups) for name in group.split()}
    for field, groups in USUAL_NAMES.items()
}


@dataclass(frozen=True)
class Layout:
    """The column of each field, or None."""

    id: str | None = None
    date: str | None = None
    title: str | None = None
    text: str | None = None
    category: str | None = None
    updated_at: str | None = None
    picked_by: str | None = None
    # The fields that were found, used or not.
    fields: frozenset[str] = frozenset()
    # Whether `label-next` wrote it.
    is_sheet: bool = False
    # A second column that could be the id.
    other_id: str | None = None
    # Columns that may hold the record's fields, and those that a setting's dotted path starts at.
    envelopes: tuple[str, ...] = ()
    path_starts: tuple[str, ...] = ()
    warning: str | None = None
    # Why records with these columns cannot be read.
    problem: str | None = None
    # Why a file with even one such record must not be read.
    refusal: str | None = None

    @cached_property
    def columns(self) -> list[str]:
        return [name for field in USUAL_NAMES if (name := getattr(self, field))]


def is_chosen(name: str, settings: ColumnSettings) -> bool:
    return any(column and name_key(column) == name_key(name) for _, column in settings)


def is_loose_category(name: str, settings: ColumnSettings) -> bool:
    return name_key(name) in LOOSE_CATEGORY_NAMES.split() and not is_chosen(name, settings)


@lru_cache(maxsize=1024)
def layout_of(names: tuple[str, ...], settings: ColumnSettings) -> Layout:
    keys = {name: name_key(name) for name in names if name}
    chosen = {field: name_key(name) for field, name in settings if name and name_key(name) in keys.values()}
    candidates = {field: _candidates(field, names, keys, chosen) for field in USUAL_NAMES}
    present = set(keys.values())
    other_ids = [] if "id" in chosen else [name for name in keys if _RANKS["id"].get(keys[name])]
    # Label Studio numbers its tasks in a column called id, which would overwrite unrelated articles.
    task_number = candidates["id"][0] if {"id", "annotationid", "leadtime"} <= present and "id" not in chosen else None
    if task_number:
        candidates["id"] = other_ids
    found = {field: columns[0] for field, columns in candidates.items() if columns}
    fields = frozenset(found)
    if is_sheet := {"suggestion", "pickedby"} <= present:
        # A sheet from `label-next` shows the text only to help a person choose, and Excel may have altered it.
        found = {field: found[field] for field in ("id", "category", "picked_by") if field in found}
        problem = None if {"id", "category"} <= found.keys() else "a label sheet needs its id and category columns"
    else:
        problem = _missing(found, list(keys))
        if "text" not in found and "date" not in found:
            # A title beside a label is there for the person who gave it.
            found.pop("title", None)
    for field in found:
        if len(columns := candidates[field]) > 1:
            problem = f"{columns[0]!r} and {columns[1]!r} could both be the {field}; rename one, {_or_set(field)}"
    warning = None
    if "category" not in chosen and {"category", "categories"} <= present and not is_sheet:
        if "text" in found or "title" in found:
            warning = (
                "the labels were read from 'category', and not from 'categories'; to choose, set read.columns.category"
            )
        else:
            # Such as `predict`'s rows, in which `category` is only the likeliest.
            problem = f"'category' and 'categories' could both be the category; keep one, {_or_set('category')}"
    if task_number and other_ids:
        warning = f"the ids were read from {other_ids[0]!r}, since {task_number!r} is Label Studio's task number"
    elif task_number:
        problem = f"{task_number!r} is Label Studio's task number; export the articles' own ids, {_or_set('id')}"
    starts = {name_key(path.partition(".")[0]) for _, path in settings if path and "." in path}
    return Layout(
        **found,
        fields=fields,
        is_sheet=is_sheet,
        other_id=next((name for name in other_ids if name != found.get("id")), None),
        envelopes=() if "text" in found else tuple(name for name in ENVELOPES if name in names),
        path_starts=tuple(name for name in keys if keys[name] in starts),
        warning=warning,
        problem=problem,
        refusal=_refusal(present, "text" in found),
    )


def _candidates(field: str, names: tuple[str, ...], keys: dict[str, str], chosen: dict[str, str]) -> list[str]:
    """The columns with the best claim to the field."""
    ranks = {chosen[field]: 0} if field in chosen else _RANKS[field]
    claims = [
        # An exact spelling settles `id` against `_id`.
        ((ranks[key], name != field), name)
        for name in names
        if (key := keys.get(name)) in ranks and (field in chosen or key not in chosen.values())
    ]
    return [name for rank, name in claims if rank == min(claims)[0]]


def _missing(found: dict[str, str], names: list[str]) -> str | None:
    can_label = "id" in found and "category" in found
    has_other_columns = len(names) > len(found)
    if "text" in found:
        field = None if "date" in found or can_label else "date"
    elif "date" in found:
        # A body under an unknown name must not leave the articles as bare headlines or labels.
        field = "text" if has_other_columns or not (can_label or "title" in found) else None
    else:
        field = None if can_label else "text"
    if field is None:
        return None
    listed = ", ".join(name[:30] for name in names[:12])
    return f"no {field} column among: {listed}; name one {field!r}, {_or_set(field)}"


def _or_set(field: str) -> str:
    return f"or set read.columns.{field} to the column's name"


def _refusal(keys: set[str], has_text: bool) -> str | None:
    if {"confidence", "model"} <= keys and ("reason" in keys or not has_text):
        kind = "predictions"
    elif {"origin", "removed"} <= keys and not has_text:
        kind = "changes"
    else:
        return None
    return (
        f"this is an export of {kind}, and a model's guesses must not become labels; "
        "to confirm some, pass only their id, and one of the columns category and categories"
    )
