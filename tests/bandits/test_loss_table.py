import io
import json
import pickle
import tracemalloc

import numpy as np
import pytest

import bandit_bounds
from bandit_bounds.bandits import loss_table
from bandit_bounds.core.errors import InputError
from bandit_bounds.core.table_files import table_file
from bandit_bounds.tables.table import text_table

LOSSES = [[0, 0.5], [0.25, 1], [1, 0.125]]


@pytest.fixture
def read(tmp_path):
    def read(content, values=None):
        (tmp_path / "table.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return loss_table.read_loss_table(str(tmp_path / "table.csv"), values).losses.tolist()

    return read


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


FORMS = {
    "Excel's Unicode text": "Période\tα\tβ\r\n1\t0\t0,5\r\n2\t0,25\t1\r\n3\t1\t0,125\r\n".encode("utf-16"),
    "big-endian UTF-16": "\ufeff0,0.5\n0.25,1\n1,0.125\n".encode("utf-16-be"),
    "Windows-1252": "Größe – €;Bras é\r\n0\xa0%;50\xa0%\r\n25\xa0%;100\xa0%\r\n1;0,125\r\n".encode("cp1252"),
    "UTF-8 that is also Windows-1252": "a,b\n−0.0,0.5\n0.25,1\n1,0.125\n",
    "rounds in the middle": "a,Round,b\n0,1,0.5\n0.25,2,1\n1,3,0.125\n",
    "dates last": "a,b,date\n0,0.5,2024-01-01\n0.25,1,2024-01-02\n1,0.125,2024-01-03\n",
    "notes": "a,b,Notes\n0,0.5,\n0.25,1,checked\n1,0.125\n",
    "notes from the start": "t,a,b,comment\n1,0,0.5,new\n2,0.25,1,\n3,1,0.125,\n",
    "one seed": "a,b,seed\n0,0.5,1\n0.25,1,1\n1,0.125,1\n",
    "one run": "run,a,b\n0,0,0.5\n0,0.25,1\n0,1,0.125\n",
    "a seed for each round": "round,seed,a,b\n1,0,0,0.5\n2,1,0.25,1\n3,0,1,0.125\n",
    "the best arm by name": "a,b,best_arm\n0,0.5,a\n0.25,1,a\n1,0.125,b\n",
    "last round first": "round,a,b\n3,1,0.125\n2,0.25,1\n1,0,0.5\n",
    "shuffled rounds": "a,b,Trial\n0.25,1,20\n1,0.125,100\n0,0.5,3\n",
    "newest date first": "Date,a,b\n01/02/2024,1,0.125\n31/01/2024,0.25,1\n30/01/2024,0,0.5\n",
    "rounds before dates": "date,t,a,b\n2024-01-02,2,0.25,1\n2024-01-02,3,1,0.125\n2024-01-01,1,0,0.5\n",
    "means beside round": "round,0.1,0.25\n1,0,0.5\n2,0.25,1\n3,1,0.125\n",
    "means from pandas": ",0.1,0.25\n0,0,0.5\n1,0.25,1\n2,1,0.125\n",
    "Markdown": "| a | b |\n|---|---|\n| 0 | 0.5 |\n| 0.25 | 1 |\n| 1 | 0.125 |\n",
    "old Mac": "0,0.5\r0.25,1\r1,0.125\r",
    "npy": npy(LOSSES),
    "npy by columns": npy(np.asfortranarray(LOSSES, dtype=">f4")),
    "losses from rewards": "# loss = 1 - reward\n0,0.5\n0.25,1\n1,0.125\n",
    "one name for all": "loss,loss.1\n0,0.5\n0.25,1\n1,0.125\n",
    "names with spaces": "arm 1 arm 2\n0 0.5\n0.25 1\n1 0.125\n",
    "control and treatment": "control,treatment\n0,0.5\n0.25,1\n1,0.125\n",
    "several rounds a day": "day,a,b\nMon,0,0.5\nMon,0.25,1\nTue,1,0.125\n",
    "plain": "0,0.5\n0.25,1\n1,0.125\n",
    "windows": "\ufeff0,0.5\r\n0.25,1\r\n1,0.125",
    "typed": "\n0 , .5\n\n .25, 1\n1,  0.125,\n,\n",
    "tabs": "0\t0.5\n0.25\t1\n1\t0.125\n",
    "aligned": "a     b\n0     0.5\n0.25  1\n  1   0.125\n",
    "decimal commas": "sep=;\nArm 1;Arm 2\n0;0,5\n0,25;1\n1;0,125\n",
    "quoted decimal commas": '0,"0,5"\n"0,25",1\n1,"0,125"\n',
    "percentages": "0%,50%\n25%,100%\n100%,12.5%\n",
    "title and header": "Losses, week 3; draft\n\narm 1,arm 2\n0,0.5\n0.25,1\n1,0.125\n",
    "empty first column": ",Losses,\n,a,b\n,0,0.5\n,0.25,1\n,1,0.125\n",
    "round numbers": "1,0,0.5\n2,0.25,1\n3,1,0.125\n",
    "named index": "Round,A,B\n10,0,0.5\n20,0.25,1\n30,1,0.125\n",
    "dates": "day,a,b\n2024-01-01,0,0.5\n2024-01-02,0.25,1\n2024-01-03,1,0.125\n",
    "numbered arms": "1,2\n0,0.5\n0.25,1\n1,0.125\n",
    "numpy": "# a b\n0.0e+00 5.0e-01\n2.5e-01 1.0e+00\n1.0e+00 1.25e-01\n",
    "pandas": ",0,1\n0,0.0,0.5\n1,0.25,1.0\n2,1.0,0.125\n",
    "pandas without index": "0,1\n0.0,0.5\n0.25,1.0\n1.0,0.125\n",
    "index and dates": ",day,a,b\n0,2024-01-01,0,0.5\n1,2024-01-02,0.25,1\n2,2024-01-03,1,0.125\n",
    "printed array": "[[0.    0.5  ]\n [0.25  1.   ]\n [1.    0.125]]\n",
    "array's repr": "array([[0.   , 0.5  ],\n       [0.25 , 1.   ],\n       [1.   , 0.125]])",
    "JSON": json.dumps(LOSSES),
    "indented JSON": json.dumps(LOSSES, indent=2),
    "fenced": "```csv\na,b\n0,0.5\n0.25,1\n1,0.125\n```\n",
    "R": '"","V1","V2"\n"1",0,0.5\n"2",0.25,1\n"3",1,0.125\n',
}


@pytest.mark.parametrize("form", FORMS)
def test_every_usual_form_gives_the_same_table(read, form):
    assert read(FORMS[form]) == LOSSES


def test_zeros_and_ones_are_losses_and_not_labels(read):
    for text in ("a,b\n0,1\n1,0\n", "0.0,1.0\n1,0\n", "[[0, 1], [1, 0]]"):
        assert read(text) == [[0, 1], [1, 0]]
    assert read("0,1\n") == [[0, 1]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0,1\n1,0,1\n", "ragged: line 2 has 3 columns, line 1 has 2"),
        ("0.5,1\n1\n", "ragged: line 2"),
        ("0.5,1\n1,1.5\n", r"line 2, column 2: 1.5 is not a loss in \[0, 1\]"),
        ("5,7\n1,0\n", "line 1, column 1: 5 is not a loss"),
        ("nan,nan\n1,0\n", "line 1, column 1: nan is not a loss"),
        ("0.5,O.5\n1,0\n", "line 1, column 2: 'O.5' is not a number"),
        ("O.5,0.5\n1,0\n", "line 1, column 1: 'O.5' is not a number"),
        ("0.5,,1\n1,,0\n", "line 1, column 2: the cell is empty"),
        ("0.5,1,1\n1,,0\n", "line 2, column 2: the cell is empty"),
        ("a,b\n0.5,1\n1,0\nTotal,1\n", "line 4, column 1: 'Total' is not a number"),
        ("0,1\n0.3,0.6\n", "could be a header or the first round's losses"),
        ("0.5,1\n#DIV/0!,1\n", "line 2, column 1: '#DIV/0!' is not a number"),
        ("#N/A,1\n0.5,1\n", "line 1, column 1: '#N/A' is not a number"),
        ("t,a,b,c\n1,n/a,0.5,1\n2,n/a,1,0\n", "line 2, column 2: 'n/a' is not a number"),
        ("[[0.5 1. ]\n ...\n [1.  0. ]]", "ragged: line 2"),
        ("a,b\n", "no rows"),
        ("", "no rows"),
        (b"PK\x03\x04\x14\x00\x00\x00", "not text"),
        (pickle.dumps(np.array(LOSSES)), "not text"),
        (npy(np.array(LOSSES, dtype=object)), "pickled objects"),
        (npy(LOSSES)[:-3], "damaged"),
        (npy(LOSSES)[:20], "damaged"),
        (npy([0.5, 1]), r"shape \(2,\)"),
        (npy(np.zeros((0, 2))), r"shape \(0, 2\)"),
        (npy([[1j, 0]]), "real numbers"),
        (npy([[0, 1], [np.nan, 1]]), "row 2, column 1: nan is not a loss"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_long_table_is_read_whole_up_to_the_limit(read, monkeypatch):
    losses = np.random.default_rng(0).random((30_000, 2)).tolist()
    text = "".join(f"{a},{b}\n" for a, b in losses)
    assert read(text) == losses
    monkeypatch.setattr(loss_table, "MAX_MEGABYTES", 1)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read(text)


@pytest.mark.parametrize("values", [None, "rewards"])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("step,action,reward\n1,1,0\n2,0,0\n3,1,1\n", "'action' shows that a row is about one arm"),
        ("chosenArm,x\n1,0\n0,0\n", "'chosenArm' shows"),
        ("# arm reward\n1 0.5\n0 0.5\n", "'arm' shows"),
        ("t,k,click\n1,1,0\n2,0,0\n", "'click' shows"),
        ("round,arm,loss\n1,A,0.2\n1,B,0.4\n2,A,0\n2,B,1\n", "Pivot a table in long form"),
        ("round,bras,perte\n1,0,0.2\n2,0,0.4\n1,1,0\n2,1,1\n", "lines 2 and 4 are both round 1"),
        ("arm 1,0.1,0.2,0.3\narm 2,0.4,0.5,0.6\n", "the rows are about arms"),
        ("Round 1,Round 2\n0.1,0.2\n0.3,0.4\n", "the columns are rounds"),
        ("t,a,b\n1,0,1\n2,1,0.5\nAverage,0.5,0.75\n", "line 4 is labelled 'Average'"),
        ("t,a,b\n1,0,1\n2,1,0.5\nMittelwert,0.5,0.75\n", "line 4 is labelled 'Mittelwert'"),
        ("t,a,b\n1,0,1\n2,1,0.5\n,0.5,0.75\n", "line 4 has no label"),
        ("day,a,b\nTotal:,0.3,0.7\nMon,0.1,0.3\nTue,0.2,0.4\n", "line 2 is labelled 'Total:'"),
        ("a,b,mean\n0,1,0.5\n1,0.5,0.75\n", "'mean' is a summary"),
        ("loss_a,reward_a\n0.2,0.8\n", "mix rewards and losses"),
        ("x,y\n0.3,\n0.6,\n", "column 2 is headed 'y' but is empty"),
        ("x,y\n0.3\n0.6\n", "column 2 is headed 'y' but is empty"),
        ("x,y,z\n0.3,1\n0.6,0\n", "column 3 is headed 'z' but is empty"),
        ("x,y,z\n,0.3,1\n,0.6,0\n", "column 1 is headed 'x' but is empty"),
        ("0.3,\n0.6,\n", "column 2 is empty"),
        (",y,z\n0.5,0.3,1\n0.1,0.6,0\n", "column 1 has no heading"),
        ("a,b,seed\n0,1,0\n1,0,0\n1,1,1\n0,0,1\n", "'seed' shows several runs"),
        ("run,a,b\n0,0,1\n1,1,0\n0,1,1\n", "'run' shows several runs"),
        ("a,b,best_arm\n0,1,0\n1,0,1\n0,1,0\n", "headed 'best_arm' but could be an arm"),
        ("day,night\n0,0.5\n0.25,1\n1,0.125\n", "headed 'day' but could be an arm"),
        ("0.1,0.25,0.5\n0,0,1\n1,0,1\n0,1,0\n", "line 1 could be a header"),
        ("0.1,0.5\n" + "0.13579,0.48642\n0.08642,0.53197\n" * 5, "line 1 could be a header"),
        ("0,1\n1,0\n1,1\n", "line 1 could be a header"),
        ("0.1,0.9\n0.2,0.5\n0.15,0.7\n", "line 3 is the mean of the other rows"),
        ("a,b\n1,0\n0,1\n0,1\n0.33,0.67\n", "line 5 is the mean of the other rows"),
        (",a,b\n2,0,1\n0,1,0\n1,1,1\n", "line 3: the column 'index' goes back"),
        ("date,a,b\n2024-01-02,0,1\n2024-01-02,1,0\n2024-01-01,1,1\n", "line 4: the column 'date' goes back"),
        ("date,a,b\n01/02/2024,0,1\n02/01/2024,1,0\n", "does not settle the order"),
        ("0.5," * 11 + "1\n", "more columns than rows.*add K=12"),
        ("NA,NA\n0.3,1\n", "line 1 looks like a round"),
        ("day,a,b\nMon,NA,NA\nTue,0.3,1\nWed,0,1\n", "line 2 looks like a round"),
        ("a,b\n1/2,1/4\n0.3,1\n", "line 2 looks like a round"),
        ("day,a,b\nMon,5,7\nTue,0.3,1\nWed,0,1\n", "line 2 looks like a round"),
    ],
)
def test_another_layout_is_refused_with_its_cause(read, content, message, values):
    with pytest.raises(InputError, match=message):
        read(content, values)


@pytest.mark.parametrize(
    "above", ["reward_a,reward_b", "armReward1,armReward2", "Ad 1,Ad 2", "CTR A,CTR B", "# rewards", "Clicks\nx,y"]
)
def test_rewards_never_pass_as_losses(read, above):
    text = f"{above}\n0,0.5\n0.25,1\n1,0.125\n"
    with pytest.raises(InputError, match="add values=rewards"):
        read(text)
    assert read(text, "rewards") == [[1, 0.5], [0.75, 0], [0, 0.875]]
    assert read(text, "losses") == LOSSES


def test_a_file_named_for_rewards_needs_values(cli):
    np.save("rewards.npy", LOSSES)
    assert "add values=rewards" in cli("simulate uniform table=rewards.npy --exact").err


# Uniform play pays 5/3 of the arms' totals 1, 1 and 3. As rewards, it earns 5/3 of a possible 3.
UNEVEN = [[0, 1, 1], [1, 0, 1], [0, 0, 1]]


@pytest.mark.parametrize(
    ("setting", "regret", "taken"),
    [("", 2 / 3, "losses"), ("values=losses", 2 / 3, "losses"), ("values=Rewards", 4 / 3, "rewards")],
)
def test_the_note_says_which_values_were_taken(cli, setting, regret, taken):
    np.savetxt("table.txt", UNEVEN)
    simulation = cli(f"simulate uniform table=table.txt {setting} --exact --json").json
    assert simulation["regret"]["value"] == pytest.approx(regret)
    assert f"read as {taken}" in simulation["notes"][0]


def test_values_needs_a_table(cli):
    assert "values= goes with table=" in cli("simulate uniform losses=0,1 T=2 values=rewards --exact").err


def test_what_a_refusal_asks_for_settles_the_table(read, cli):
    assert read("a,b\n0.5,0\n0,1\n1,0\n") == [[0.5, 0], [0, 1], [1, 0]]
    assert read("round,a,b\n1,1,0\n2,0,1\n3,0.5,0.5\n") == [[1, 0], [0, 1], [0.5, 0.5]]
    np.save("wide.npy", [[0] + [1] * 11])
    assert cli("simulate uniform table=wide.npy K=12 --exact --json").json["regret"]["value"] == pytest.approx(11 / 12)


def test_rare_losses_do_not_make_the_last_row_a_mean(read):
    assert len(read("1,1\n" + "0,0\n" * 2000)) == 2001


@pytest.mark.parametrize(
    "content", [b"0.5," * 2_999_999 + b"1", npy(np.zeros((1, 3_000_000), bool))], ids=["text", "npy"]
)
def test_three_million_arms_are_refused(read, content):
    with pytest.raises(InputError, match="100,000"):
        read(content)


def test_memory_grows_with_the_numbers_and_not_with_the_lines():
    def peak(n_rounds):
        text = "1,0\n0,1\n" * (n_rounds // 2)
        tracemalloc.start()
        try:
            text_table(text, "loss")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    # The two numbers of a round take 16 bytes, and a line kept as a string over 50.
    assert peak(25_000) - peak(5_000) < 40 * 20_000


def test_a_table_that_memory_cannot_hold_is_refused(read, monkeypatch):
    monkeypatch.setattr(loss_table, "text_table", lambda *_: np.empty(2**58))
    with pytest.raises(InputError, match="does not fit in the memory"):
        read("1,0\n")


@pytest.fixture
def regret_on(tmp_path, monkeypatch):
    monkeypatch.setattr("bandit_bounds.core.table_files.tables_folder", lambda: tmp_path)
    return lambda table, **more: bandit_bounds.simulate("uniform", table=table, exact=True, **more).regret.value


def test_python_passes_an_array_or_a_path(regret_on, tmp_path):
    np.save(tmp_path / "table.npy", UNEVEN)
    for table in (UNEVEN, np.array(UNEVEN, dtype=bool), tmp_path / "table.npy"):
        assert (regret_on(table), regret_on(table, values="rewards")) == pytest.approx((2 / 3, 4 / 3))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([[0, 1], [1]], "equally long rows"),
        ({"a": [0, 1]}, "equally long rows"),
        (np.array([[1j, 0]]), "complex"),
        ([0, 1], "shape"),
        (np.ma.masked_equal(UNEVEN, 1), "row 1, column 2: nan"),
    ],
)
def test_a_bad_array_is_refused(regret_on, table, message):
    with pytest.raises(InputError, match=message):
        regret_on(table)


def test_a_data_frame_keeps_its_order_unless_it_names_its_rounds(tmp_path, monkeypatch):
    frame = pytest.importorskip("pandas").DataFrame(LOSSES)[::-1]
    monkeypatch.setenv("BANDIT_BOUNDS_CACHE", str(tmp_path))
    for table, losses in ((frame, LOSSES[::-1]), (frame.rename_axis("round"), LOSSES)):
        assert loss_table.read_loss_table(str(table_file(table))).losses.tolist() == losses


def test_a_data_frame_is_read_with_its_labels(regret_on):
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(UNEVEN)
    dated = frame.set_axis(pd.date_range("2024-01-01", periods=3))
    for table in (frame, dated, frame.astype(bool), frame.astype("Float32"), frame.set_axis([0.1, 0.5, 1], axis=1)):
        assert regret_on(table) == pytest.approx(2 / 3)
    assert regret_on(frame.add_prefix("reward_"), values="rewards") == pytest.approx(4 / 3)
    refused = {
        "add values=rewards": frame.add_prefix("reward_"),
        "labelled 'mean'": pd.concat([frame, frame.agg(["mean"])]),
        "long form": frame.rename_axis(index="round", columns="arm").stack().to_frame("loss"),
        "nan is not a loss": frame.where(frame > 0),
    }
    for message, table in refused.items():
        with pytest.raises(InputError, match=message):
            regret_on(table)
