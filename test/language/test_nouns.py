import pytest
from hypothesis import given
from hypothesis import strategies as st

from selftalk_ros.language import nouns, numbers, ontology
from selftalk_ros.models.vocabulary import default_vocabulary, read_vocabulary


def pairs(text):
    return [tuple(pair.strip().split("/")) for pair in text.split(",")]


@pytest.mark.parametrize(
    ("one", "many"),
    pairs(
        """mug/mugs, wine glass/wine glasses, person/people, knife/knives, bus/buses, tv/tvs,
        cup of tea/cups of tea, battery/batteries, key/keys, couch/couches, vase/vases, tie/ties,
        scissors/scissors, sheep/sheep, tomato/tomatoes, shoe/shoes, water/water,
        lens/lenses, canvas/canvases, cactus/cactuses, ski/skis, taxi/taxis"""
    ),
)
def test_number(one, many):
    assert (nouns.plural(one), nouns.plural(many)) == (many, many)
    assert (nouns.singular(many), nouns.singular(one)) == (one, one)


@pytest.mark.parametrize(
    ("phrase", "said"),
    pairs(
        """mug/a mug, apple/an apple, umbrella/an umbrella, utensil/a utensil, books/books,
        water/water, scissors/scissors, glass/a glass, the lab's bag/the lab's bag,
        Anna's mug/Anna's mug, Falcon 9/a Falcon 9, cup of tea/a cup of tea"""
    ),
)
def test_articles(phrase, said):
    assert nouns.with_article(phrase) == said


def test_numbers():
    assert [numbers.number_word(count) for count in (0, 3, 40)] == ["zero", "three", "40"]
    texts = ["Three", "12 chairs", "a couple", "none", "red", "two or three", "forty-two", "1.5"]
    assert [numbers.number(text) for text in texts] == [3, 12, 2, 0, None, None, 42, None]


@pytest.mark.parametrize(
    ("phrase", "label"),
    pairs(
        """my bag/backpack, couch/sofa, mugs/cup, red cup/cup, telly/tv, table/dining table,
        fruit/apple, food/banana, anyone/person, people/person, plant/potted plant,
        phone/cell phone, glass/wine glass, kickers/kicker, wine glasses/wine glass,
        glasses of wine/glass, reading glasses/glasses, backpack/the lab's backpack"""
    ),
)
def test_a_phrase_means_a_label(phrase, label):
    assert nouns.same_thing(phrase, label)


@pytest.mark.parametrize(
    ("phrase", "label"),
    pairs(
        """bed/bedroom, cat/dog, fork/knife, backpack/handbag, apple/fruit, dog/hot dog,
        bear/teddy bear, coffee table/dining table, coffee/coffee table, oven/microwave oven,
        glasses/wine glass, the/cup, glasses/wine glasses, spectacles/glasses of beer"""
    ),
)
def test_a_neighbour_is_another_thing(phrase, label):
    assert not nouns.same_thing(phrase, label)


def test_a_user_s_vocabulary_extends_the_ontology(tmp_path):
    file = tmp_path / "vocabulary.yaml"
    file.write_text(
        "movable: ['pipette, dropper']\nrooms: [clean room]\ntops: [lab bench]\n"
        "kinds: ['tool, pipette', 'pipette, tool']\nuncountable: [agar]\n"
    )
    try:
        assert ontology.use(read_vocabulary(file)).supports["lab bench"] == "on"
        assert nouns.same_thing("tools", "dropper") and not nouns.same_thing("tool", "cup")
        assert nouns.same_thing("couch", "sofa") and nouns.is_room("clean room")
        assert nouns.with_article("agar") == "agar"
    finally:
        ontology.use(default_vocabulary())
    assert not nouns.same_thing("tools", "dropper")


def test_the_nearest_label_wins():
    assert nouns.best_match("bag", ["sofa", "backpack", "bag"]) == "bag"
    assert nouns.best_match("the red mug", ["blue cup", "red cup"]) == "red cup"
    assert nouns.best_match("kettle", ["cup", "pot"]) is None
    assert nouns.best_match("kettle", []) is None


@given(st.text(max_size=30))
def test_any_text_is_a_phrase(text):
    assert nouns.with_article(text).endswith(text)
    assert nouns.same_thing(text, text) == bool(nouns.concept(text))
