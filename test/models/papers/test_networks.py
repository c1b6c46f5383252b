import numpy as np
import pytest
import torch

from selftalk_ros.core.errors import ModelError
from selftalk_ros.models.papers.cnn import Cnn, square
from selftalk_ros.models.papers.decoding import asker_network, likeliest, sample
from selftalk_ros.models.papers.image_input import ImageInput
from selftalk_ros.models.papers.vis_lstm import VisLstm
from selftalk_ros.models.papers.words import END, PAD, START, UNKNOWN, WordIndex, padded
from selftalk_ros.models.sections import Shape

SHAPE = Shape(features=10, word_size=6, hidden=8)
ASKERS = ["multimodal_rnn", "image_only", "one_hot", "word_vector"]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def scores(network, features, words):
    words = torch.tensor([words])
    return network(words, network.begin(features, words[:, 1]))[0][0]


def test_the_multimodal_rnn_is_equations_1_to_3():
    rnn, features, words = asker_network("multimodal_rnn", SHAPE, 12), torch.rand(1, 10), [1, 5, 7]
    b_v = rnn.w_hi.weight @ rnn.image(features)[0]
    h, expected = torch.zeros(8), []
    for t, word in enumerate(words, start=1):
        x = rnn.x.weight[word]
        h = torch.relu(rnn.w_hx.weight @ x + rnn.w_hh.weight @ h + rnn.w_hx.bias + (t == 1) * b_v)
        expected.append(rnn.w_ho.weight @ h + rnn.w_ho.bias)
    torch.testing.assert_close(scores(rnn, features, words), torch.stack(expected))


@pytest.mark.parametrize("name", ASKERS)
def test_no_later_word_leaks_into_a_prediction(name):
    network, features = asker_network(name, SHAPE, 12), torch.rand(1, 10)
    words = [START, 4, 5, 6, 7, 8]
    before = scores(network, features, words)
    for changed in range(2 if network.steerable else 1, len(words)):  # steering gives word 1
        after = scores(network, features, [*words[:changed], 11, *words[changed + 1 :]])
        assert torch.equal(after[:changed], before[:changed])
        assert not torch.equal(after[changed], before[changed])


@pytest.mark.parametrize("name", ASKERS[1:])
def test_the_notes_askers_fuse_at_1024_and_only_the_steered_see_the_first_word(name):
    network, features = asker_network(name, SHAPE, 12), torch.rand(1, 10).expand(2, -1)
    first, second = network.fuse(features, torch.tensor([4, 5]))
    assert first.shape == (1024,)
    assert network.lstm.num_layers == 2
    assert torch.allclose(first, second, atol=1e-6) == (name == "image_only")


def constant_asker(name, probabilities):
    network = asker_network(name, SHAPE, len(probabilities))
    last = network.w_ho if name == "multimodal_rnn" else network.output
    last.weight.data.zero_()
    last.bias.data = torch.tensor(probabilities).log()
    return network


@pytest.mark.parametrize(("temperature", "share"), [(1.0, 0.75), (0.5, 0.9)])
def test_sample_draws_from_the_distribution_and_never_a_special_token(temperature, share):
    network = constant_asker("multimodal_rnn", [1, 1, 1, 1, 0.3, 0.1])
    generator = torch.Generator().manual_seed(0)
    rows = sample(network, torch.rand(2000, 10), [[]] * 2000, generator, temperature)
    assert np.mean([row[0] == 4 for row in rows]) == pytest.approx(share, abs=0.03)
    assert not {word for row in rows for word in row} & {PAD, START, END, UNKNOWN}


def bigram_asker(table):
    """The multimodal RNN, set by hand so that `table[word]` is the next word's distribution."""
    rnn = asker_network("multimodal_rnn", Shape(10, 8, 8), 8).requires_grad_(False)
    for parameter in rnn.parameters():
        parameter.zero_()
    rnn.x.weight += torch.eye(8)
    rnn.w_hx.weight += torch.eye(8)
    rnn.w_ho.weight -= 50
    for word, following in table.items():
        for then, probability in following.items():
            rnn.w_ho.weight[then, word] = np.log(probability)
    return rnn


def test_max_finds_the_likeliest_question_behind_a_less_likely_first_word():
    rnn = bigram_asker(
        {
            START: {4: 0.6, 5: 0.4},
            4: {END: 0.4, 6: 0.25, 7: 0.35},
            5: {6: 1},
            6: {END: 1},
            7: {END: 0.5, 7: 0.5},
        }
    )
    assert likeliest(rnn, torch.rand(1, 10), []) == [5, 6]
    assert likeliest(rnn, torch.rand(1, 10), [5, 4]) == [6]  # a prefix alone is no question


def test_both_decodings_give_up_without_an_end():
    network, features = constant_asker("one_hot", [1, 1, 1e-9, 1, 2, 3]), torch.rand(1, 10)
    assert likeliest(network, features, [4]) is None
    assert sample(network, features, [[4], [5]], torch.Generator()) == [None, None]


def test_centred_features_show_how_pictures_differ_whatever_the_cnns_scale():
    image, pictures = ImageInput(SHAPE), 1 + torch.rand(2, 10)
    image.centre(pictures)
    first, second = image(100 * pictures)
    torch.testing.assert_close(first, -second, atol=1e-4, rtol=0)
    assert first.square().mean() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("name", ASKERS)
def test_word_by_word_equals_all_at_once(name):
    network, features, words = asker_network(name, SHAPE, 12), torch.rand(1, 10), [START, 4, 9, 6]
    at_once = scores(network, features, words)
    state, steps = network.eval().begin(features, torch.tensor([4])), []
    for word in words:
        step, state = network(torch.tensor([[word]]), state)
        steps.append(step[0, 0])
    torch.testing.assert_close(torch.stack(steps), at_once)


def test_an_answer_does_not_depend_on_the_rest_of_its_batch():
    network, features = VisLstm(SHAPE, 12, 5), torch.rand(3, 10)
    together = network(features, padded([[4, 5], [6, 7, 8, 9, 10], []]))
    torch.testing.assert_close(together[:1], network(features[:1], padded([[4, 5]])))
    assert not torch.allclose(together[:1], network(features[1:2], padded([[4, 5]])))


def test_words_are_found_whatever_the_case_and_punctuation():
    vocabulary = WordIndex(["what's", "on", "t-shirt"])
    typed = "WHAT\N{RIGHT SINGLE QUOTATION MARK}S  on, the T-shirt?"
    assert vocabulary.encode(typed) == [4, 5, UNKNOWN, 6]


@pytest.mark.parametrize(("name", "convolutions"), [("vgg16", 13), ("vgg19", 16)])
def test_vgg_gives_its_last_hidden_layer(name, convolutions):
    with torch.device("meta"):
        cnn = Cnn(name)
        assert cnn(torch.zeros(2, cnn.size, cnn.size, 3)).shape == (2, 4096)
    assert cnn.size == 224
    assert sum(isinstance(layer, torch.nn.Conv2d) for layer in cnn.modules()) == convolutions


@pytest.mark.parametrize("name", ["resnet5000", "hf-hub:timm/resnet50.a1_in1k"])
def test_an_unknown_cnn_is_refused(name):
    with pytest.raises(ModelError, match="not vgg16, vgg19 or a timm model"):
        Cnn(name)


def test_the_square_keeps_the_edges_of_the_picture():
    pixels = np.zeros((20, 200, 3), np.uint8)
    pixels[:, :20] = 255
    assert square(pixels[:, ::-1], 10)[0, :, 0].tolist() == [0] * 9 + [255]
