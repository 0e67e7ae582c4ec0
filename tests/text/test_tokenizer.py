import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import pyarrow as pa
import pytest

from driftcat.errors import SettingsError
from driftcat.settings.text import TextSettings
from driftcat.text import runs, scripts
from driftcat.text.japanese import pieces
from driftcat.text.tokenizer import Tokenizer, tokenizer_for
from driftcat.text.versions import tokenizer_identity


@pytest.fixture(params=["runs", "sentences"])
def analysis(request):
    return request.param


@pytest.fixture
def terms(analysis):
    return lambda text, **settings: Tokenizer(TextSettings(analysis=analysis, **settings)).tokenize("", text).split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("東京で会議", "東京 会議"),
        ("Summer sale in İzmir", "summer sale in izmir"),
        ("AppleがiPhoneを発表", "apple iphone 発表"),
        ("Summerの会議", "summer 会議"),
        ("ｶﾞｿﾘﾝとＧＤＰ", "ガソリン gdp"),
        ("カ\u3099ソリン cafe\u0301", "ガソリン café"),
        ("客が増えた", "客 増える"),
        ("シュミレーション", "シミュレーション"),
        ("東京\x00大阪\t京都\ud800奈良", "東京 大阪 京都 奈良"),
        ("東京😀大阪 good👍🏽news ❤\ufe0f", "東京 大阪 good news"),
        ("\ufeffco\u00adoperate", "cooperate"),
        ("株゛価", "株 価"),
        ("￣￣。。。", ""),
        ("x" * 100, ""),
        ("", ""),
        (None, ""),
    ],
    ids=ascii,
)
def test_terms(terms, text, expected):
    assert terms(text) == expected.split()


@pytest.mark.parametrize(
    ("saved", "plain"),
    [
        ('<p class="x">Na&iuml;ve&nbsp;&amp; bold</p><p>th<b>re</b>e<br>four</p>', "Naïve bold three four"),
        ("<div>seen<script>var hidden</script><style>p {top: 10}</style><!-- note --></div>", "seen"),
        ("&#26481;&#x4EAC;で会議", "東京で会議"),
        ("<ruby>会<rp>(</rp><rt>かい</rt><rp>)</rp>議<rt>ぎ</ruby>の日程", "会議の日程"),
        ("&lt;p&gt;Tax &amp;amp; rates&lt;/p&gt;", "Tax rates"),
        ("<![CDATA[Tax rates]]>", "Tax rates"),
        ("<p>if low<high then stop</p>", "if low high then stop"),
        ("if low<high and top>end or the <script> runs, go", "if low high and top end or the script runs go"),
        ("page?from=10&copy=20", "page from 10 copy 20"),
        ("政 府 が ガ ソ リ ン の 価 格 を 調 べ た 。", "政府がガソリンの価格を調べた。"),
        ("政 府 が ガソ リン の 価格 を 調べ た", "政府がガソリンの価格を調べた"),
        ("２　０　２　０　年　の　Ｇ　Ｄ　Ｐ", "2020年のGDP"),
        ("お 知 ら せ\n東 京都", "お知らせ\n東、京都"),
        ("官房\u2ed1官が関\u2ec4の神\u2f3eで\u2fca字", "官房長官が関西の神戸で黒字"),
        ("The U.K. and U.S.-led talks", "The UK and US led talks"),
    ],
    ids=range(15),
)
def test_text_as_systems_leave_it_gives_the_terms_of_the_plain_text(terms, saved, plain):
    assert terms(saved, rules=2) == terms(plain, rules=1) != []


def test_short_words_around_an_ampersand_are_one_term(terms):
    assert terms("R&amp;D at AT&T, Ｍ＆Ａの会議, cats&dogs", rules=2) == "r&d at at&t m&a 会議 cats dogs".split()


def test_the_first_rules_stay_as_stores_know_them(terms):
    assert terms("<em>U.K.</em> R&D caf&eacute; 会 議", rules=1) == ["em", "em", "caf", "eacute", "会", "議"]


def test_nouns_leave_out_other_words(terms):
    assert terms("ゆっくりと東京 the 2020 vote") == ["ゆっくり", "東京", "the", "2020", "vote"]
    assert terms("ゆっくりと東京 the 2020 vote", words="nouns") == ["東京", "vote"]


def test_an_ending_cut_from_its_stem_is_not_respelt_as_another_word():
    assert "穢多" not in Tokenizer(TextSettings()).tokenize("", "えた")


def test_split_mode_sets_the_length_of_compounds(terms):
    assert terms("選挙管理委員会") == ["選挙", "管理", "委員", "会"]
    assert terms("選挙管理委員会", split_mode="C") == ["選挙管理委員会"]


def test_stop_words_match_in_any_spelling(terms):
    assert terms("The シミュレーションと会議", stop_words=("ＴＨＥ", "シュミレーション")) == ["会議"]


@pytest.mark.parametrize("filler", ["あ" * 16384, "㍿" * 5500, "\ufdfa" * 2000, "会議。" * 9000], ids=len)
def test_text_over_the_byte_limits_is_analysed_to_its_end(terms, filler):
    found = terms(f"東京、{filler}、大阪")
    assert (found[0], found[-1]) == ("東京", "大阪")


def test_pieces_end_with_a_sentence_and_lose_nothing():
    text = "東京で会議をした。" * 1000
    assert "".join(pieces(text)) == text
    assert [piece[-1] for piece in pieces(text)] == ["。"] * 3


def test_any_text_gives_the_stored_form_whatever_its_batch(analysis):
    rng = random.Random(0)
    alphabet = "東京会議ガｶﾞソンかのはえaB1 \t\n\x00\u3099\u0301\u200d\u2028\u3000゛㈱㍿😀\ud800。ー.&<>⻑"
    titles, texts = (["".join(rng.choices(alphabet, k=rng.randrange(12))) for _ in range(300)] for _ in range(2))
    tokenizer = Tokenizer(TextSettings(analysis=analysis))
    stored = tokenizer.tokenize_batch(titles, texts).to_pylist()
    assert stored == [tokenizer.tokenize(*article) for article in zip(titles, texts, strict=True)]
    for tokens in stored:
        title, body = tokens.split("\t")
        assert (title, body) == (" ".join(title.split()), " ".join(body.split()))


def test_arrow_input_with_nulls_and_an_empty_batch(analysis):
    tokenizer = tokenizer_for(TextSettings(analysis=analysis))
    stored = tokenizer.tokenize_batch(pa.array(["東京", None]), pa.array([None, "会議"]))
    assert stored.to_pylist() == ["東京\t", "\t会議"]
    assert len(tokenizer.tokenize_batch([], [])) == 0


def test_only_so_many_runs_are_remembered(monkeypatch):
    monkeypatch.setattr(runs, "REMEMBERED_RUNS", 2)
    analysed = []
    analyser = runs.RunAnalyser(lambda run: analysed.append(run) or [run])
    analyser(["aa", "aa", "bb"])
    assert analyser(["bb", "cc"]).to_pylist() == ["bb", "cc"]
    assert analyser(["bb", "aa"]).to_pylist() == ["bb", "aa"]
    assert analysed == ["aa", "bb", "cc", "aa"]


def test_a_long_run_is_not_remembered():
    analysed, long = [], "a" * (runs.LONGEST_REMEMBERED + 1)
    analyser = runs.RunAnalyser(lambda run: analysed.append(run) or [])
    analyser([long])
    analyser([long])
    assert analysed == [long, long]


def test_the_characters_that_skip_normalising_would_not_change():
    plain = "".join(filter(scripts._PLAIN.fullmatch, map(chr, range(0x10000))))
    assert len(plain) > 20_000
    assert scripts.normalise(f"{plain} ") == f"{plain} "


def test_it_pickles_after_use():
    tokenizer = Tokenizer(TextSettings(words="nouns"))
    expected = tokenizer.tokenize("", "ゆっくりと東京")
    assert pickle.loads(pickle.dumps(tokenizer)).tokenize("", "ゆっくりと東京") == expected


def test_threads_share_one_tokenizer():
    tokenizer = tokenizer_for(TextSettings(analysis="sentences"))
    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(lambda _: tokenizer.tokenize("", "東京で会議"), range(1000))) == {"\t東京 会議"}


def test_english_never_loads_sudachi():
    script = (
        "import sys; from driftcat.text.tokenizer import *; tokenizer_for(TextSettings()).tokenize('A title', 'Text');"
        "print('sudachipy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_a_user_dictionary_adds_words_and_changes_the_identity(tmp_path):
    source, built = tmp_path / "words.csv", tmp_path / "user.dic"
    source.write_text(
        "東京会議,4786,4786,-5000,東京会議,名詞,固有名詞,一般,*,*,*,トウキョウカイギ,東京会議,*,A,*,*,*\n"
    )
    system = files("sudachidict_core") / "resources" / "system.dic"
    build = [sys.executable, "-c", "from sudachipy.command_line import main; main()", "ubuild"]
    subprocess.run([*build, "-s", str(system), "-o", built, source], check=True, capture_output=True)
    settings = TextSettings(user_dictionary=str(built))
    assert Tokenizer(settings).tokenize("", "東京会議") == "\t東京会議"
    assert tokenizer_identity(settings) != tokenizer_identity(TextSettings())


def test_a_missing_or_broken_user_dictionary_is_a_settings_error(tmp_path):
    settings = TextSettings(user_dictionary=str(tmp_path / "user.dic"))
    with pytest.raises(SettingsError, match="Cannot read"):
        tokenizer_identity(settings)
    (tmp_path / "user.dic").write_text("not a dictionary")
    with pytest.raises(SettingsError, match="ubuild"):
        Tokenizer(settings).tokenize("", "東京")


@pytest.mark.parametrize(
    "change", [{"analysis": "sentences"}, {"words": "nouns"}, {"split_mode": "C"}, {"stop_words": ("a",)}]
)
def test_every_setting_is_part_of_the_identity(change):
    assert tokenizer_identity(TextSettings(**change)) != tokenizer_identity(TextSettings())
