from selftalk_ros.core.caching import BatchCache


def test_only_new_texts_are_computed_and_a_full_cache_keeps_what_is_asked_for():
    batches = []
    cache = BatchCache(lambda texts: batches.append(texts) or map(str.upper, texts), 3)
    assert cache(["a", "b", "a"]) == ["A", "B", "A"]
    assert cache(["b", "c"]) == ["B", "C"]
    assert cache(["c", "d"]) == ["C", "D"]
    assert cache(["a", "c", "d"]) == ["A", "C", "D"]
    assert cache([]) == []
    assert batches == [["a", "b"], ["c"], ["d"], ["a"]]
