from support import ARCHIVE, by_id, driftcat, published, write_jsonl


def test_a_run_reports_what_the_readers_met_and_settles_their_doubts_by_the_store(store, tmp_path):
    first = ARCHIVE[0]
    other = next(article for article in ARCHIVE if article["category"] != first["category"])
    feed = tmp_path / "feed"
    write_jsonl(feed / "tool.jsonl", [other | {"id": first["id"], "article_id": other["id"]}])
    write_jsonl(feed / "new.jsonl", [{"id": first["id"], "doc_id": "new", "date": "2025-03-06", "text": "Unrelated"}])
    (feed / "r.csv").write_text(
        "id,date,title,text,category\n"
        "kept,2025-03-05,NA,<p>Caf&eacute; R&amp;D</p>,NA\n"
        "never,2099-12-31,t,x,\n"
        f'two,2025-03-05,t,x,"{first["category"]}, {other["category"]}"\n'
    )

    output = driftcat("reindex", feed, "--store", store, exits=2).output

    assert "two id columns, 'id' and 'article_id'" in output
    assert "two id columns, 'id' and 'doc_id'" in output
    articles = by_id(store, "articles", "text", "tokens")
    assert articles[first["id"]][0] == first["text"]
    assert articles["kept"] == ("<p>Caf&eacute; R&amp;D</p>", "\tcafé r&d")
    assert {"never", "two"} <= {row["id"] for row in published(store).rows("rejects")}
    assert "read.real_values=NA" in output
    assert "1 records were rejected because they seem to have several categories" in output
    assert published(store).run.counts["null_words"] == 2
