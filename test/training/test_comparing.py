import json

import miniature
import pytest
from click.testing import CliRunner

from training import comparing
from training.data.samples import DataError


def test_what_counts_as_a_list():
    assert all(map(comparing.is_a_list, ["sofa, cup", "a sofa and a white cup", "on the left"]))
    assert not any(map(comparing.is_a_list, ["black and white", "someone in a hat, cooking"]))


def test_the_sheet_hides_which_talk_is_new_and_the_scores_know(tmp_path):
    old, new, sheet, labels = (tmp_path / name for name in ("old", "new", "sheet", "labels"))
    for file, answer in ((old, "sofa, cup"), (new, "a red cup")):
        said = {"question": "What?", "answer": answer, "utterance": answer, "origin": "asker"}
        lines = (json.dumps(said | {"source": f"{n}.png", "certainty": "sure"}) for n in range(9))
        file.write_text("\n".join(lines))
    miniature.invoke(comparing.main, old, new, "--sheet", sheet)
    rows = json.loads(sheet.read_bytes())["pictures"]
    assert {row["A"][0] for row in rows} == {"sofa, cup", "a red cup"}
    verdicts = [
        {"picture": row["picture"], "preferred": "AB"["red" in row["B"][0]]}
        | {
            side: [{"well_formed": True, "true_premise": True, "right": "red" in row[side][0]}]
            for side in "AB"
        }
        for row in rows
    ]
    labels.write_text(json.dumps(verdicts))
    result = CliRunner().invoke(comparing.main, [str(old), str(new), "--labels", str(labels)])
    table = " ".join(result.stdout.split())
    assert "preferred | 0 of 9 (0%) | 9 of 9 (100%) |" in table
    assert "| Sound | 0 of 9 (0%) | 9 of 9 (100%) |" in table
    assert "| Lists, and sides | 9 of 9 (100%) | 0 of 9 (0%) |" in table
    labels.write_text(json.dumps(verdicts[1:]))
    with pytest.raises(DataError, match="every exchange"):
        miniature.invoke(comparing.main, old, new, "--labels", labels)
