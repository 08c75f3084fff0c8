import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from ogi import OgiError
from ogi.core.families.bernoulli.family import BetaDistribution
from ogi.core.families.gaussian.family import NormalDistribution
from ogi.experiments.spec.overrides import parse_assignment
from ogi.experiments.spec.shipped import shipped_configs
from ogi.experiments.spec.study import read_study
from tests.support import experiment, spec

BASE = "family: gaussian\narms: 3\nhorizon: 100\npolicies: [ogi]\n"


@pytest.fixture
def read(tmp_path):
    def read_text(text, *assignments):
        (tmp_path / "mine.yaml").write_bytes(text.encode())
        return read_study(
            tmp_path / "mine.yaml",
            [(*parse_assignment(one), f"--set {one}") for one in assignments],
        )

    return read_text


def labels(one):
    return [series.label for series in one.series]


@pytest.mark.parametrize("name", shipped_configs())
def test_shipped_configs_are_valid(name):
    assert read_study(name).name == name


def test_defaults(read):
    one = read(BASE).experiments[0]
    assert (one.name, one.runs, one.setting.prior, one.setting.noise_sd) == (
        "mine",
        1000,
        [NormalDistribution()],
        [1.0],
    )
    assert one.series[0].policy.recorded_parameters() == {"lookahead": 1, "offset": 100}


def test_a_spec_as_people_type_it(read):
    text = """\ufefffamily: Bernoulli
arms: 010
horizon: 1e6
runs: 100_000
truth:\u00a0null
prior: &shape {alpha: 2, beta: 1e3}
policies:
  - Bayes-UCB
  - &first {name: OGI, lookahead: .inf, label: no, offset: 1e2}
  - {<<: *first, label: 1.10, lookahead: 1e1}
  - {name: knowledge gradient, label: null}
"""
    one = read(text.replace("\n", "\r\n"), "horizon=1e3").experiments[0]
    assert (one.setting.arms, one.setting.horizon, one.runs) == (10, 1000, 100_000)
    assert one.setting.prior == [BetaDistribution(alpha=2, beta=1000)]
    assert labels(one) == ["Bayes-UCB", "no", "1.10", "null"]
    assert [series.policy.recorded_parameters() for series in one.series[1:3]] == [
        {"lookahead": depth, "offset": 100} for depth in ("inf", 10)
    ]


def test_all_errors_come_at_once_with_their_lines(read):
    text = """family: gaussian
arms: 3
horizen: 100
prior: {alpha: 1, beta: 1}
truth: {sd: -1, maen: 0}
arms: 4
policies:
  - tompson
  - {name: ogi, ofset: 3}
  - ids
  - {name: greedy, label: IDS}
"""
    with pytest.raises(OgiError) as refusal:
        read(text)
    assert [line.partition("mine.yaml:")[2] for line in str(refusal.value).splitlines()] == [
        "1: horizon is missing",
        "3: unknown key 'horizen'; did you mean 'horizon'?",
        "4: prior is a Beta distribution, but Gaussian arms take mean and sd",
        "5: truth.sd must be at least 1e-30, not -1",
        "5: unknown key 'maen' in truth; did you mean 'mean'?",
        "6: the key 'arms' is repeated; it is also on line 2",
        "8: there is no policy 'tompson'; did you mean 'thompson'?",
        "9: unknown key 'ofset' in policies.1; did you mean 'offset'?",
        "11: the label 'IDS' is repeated; give each policy its own label",
    ]


BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{f'*{old}, ' * 9}]\n" for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ("runs: 1e8", ":5: runs must be at most 10,000,000"),
        ("runs: 1e999999", "runs must be at most"),
        ("runs: 2.5", "runs must be a whole number, not 2.5"),
        ("runs: 10,000", "runs must be a whole number, not 10,000"),
        ("runs: 10.000", "ambiguous"),
        ("runs:", ":5: 'runs' has no value"),
        ("seed: -1", "seed must be at least 0"),
        ("checkpoints: 1e5", "checkpoints must be at most 10,000"),
        ("checkpoints: []", "checkpoints: .*at least 1 item"),
        ("checkpoints: [5, 101]", "checkpoints.1 must be at most 100"),
        ("means: [1,000, 2]", "the comma in 1,000 splits it"),
        ("means: [1, 2]", "means has 2 values, but there are 3 arms"),
        ("means: [1, 2, .nan]", "means.2 must be a number"),
        ("means: [1, 2, 3]\ntruth: {sd: 2}", "either means or truth"),
        ("noise_sd: [1, 0, 1]", "noise_sd.1 must be at least"),
        ("prior: missing.csv", "cannot read .*missing.csv"),
        ("name: ../outside", "plain folder name"),
        ("name: ..", "plain folder name"),
        ("name: 'C:\\x'", "plain folder name"),
        ("spacing: logs", "did you mean 'log'"),
        ("plot: {baseline: OGI}", r"did you mean 'OGI\(1\)'"),
        ("sweep: {arm: [2]}", "did you mean 'arms'"),
        ("sweep: {arms: [2, 2]}", "none twice"),
        ("sweep: {arms: [2, 0]}", ":5: arms must be at least 1"),
        (
            f"sweep: {{seed: {list(range(30))}, batch: {list(range(1, 31))}}}",
            "900 points, and the limit is 500",
        ),
        ("prior:\n\tsd: 2", ":6: .*indent with spaces"),
        ("prior: {sd: 2", "from line 5"),
        ("title: " + "[" * 5000, "nested deeper than the limit"),
        ("title: &loop [*loop]", "nested deeper than the limit"),
        (BOMB, "with aliases expanded"),
        ("title: \x07", ":5: .*U\\+0007"),
        ("#" * 2**20, "over the limit of 1 MB"),
    ],
    ids=lambda text: text[:30],
)
def test_refusals(read, extra, cause):
    with pytest.raises(OgiError, match=cause):
        read(BASE + extra)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"arms": 10**6}, "arms must be at most 100,000"),
        ({"arms": None}, "arms is missing"),
        ({"horizon": 10**10}, "horizon must be at most"),
        ({"horizon": 10**9, "runs": 10**7}, "pulls in all"),
        ({"means": [0.1, 0.2, 1.5]}, "means.2 must be at most 1"),
        ({"noise_sd": 2}, "noise_sd is for Gaussian arms"),
        ({"policies": []}, "policies is missing"),
        (
            {"policies": [{"name": "ogi", "lookahead": 10**5}]},
            "lookahead must be a whole number from 1 to 10,000",
        ),
        ({"policies": [{"name": "ogi", "offset": list(range(201))}]}, "more series than the limit"),
        ({"policies": [{"name": "ogi", "label": "two\nlines"}]}, "one line"),
        ({"policies": ["optimal"]}, "exactly two Bernoulli arms"),
        (
            {"policies": [{"name": "ids", "information": "kl"}], "family": "gaussian"},
            "kl is for Bernoulli",
        ),
    ],
    ids=str,
)
def test_refusals_of_a_dict(changes, cause):
    with pytest.raises(OgiError, match=cause):
        experiment(**changes)


@pytest.mark.parametrize(
    ("changes", "steps"),
    [
        ({"checkpoints": 4}, [13, 25, 38, 50]),
        ({"checkpoints": 1, "spacing": "log"}, [50]),
        ({"checkpoints": [20, 5, 5]}, [5, 20, 50]),
        ({"checkpoints": 4, "spacing": "log", "horizon": 1000}, [1, 10, 100, 1000]),
        ({"horizon": 3}, [1, 2, 3]),
    ],
)
def test_checkpoints(changes, steps):
    assert experiment(**changes).setting.checkpoints == steps


def test_lists_of_parameters_give_a_series_each():
    policies = [
        {"name": "ogi", "lookahead": [1, "inf"], "offset": [0, 50]},
        {"name": "ogi", "label": "Mine", "offset": [1, 2]},
    ]
    built_in = [f"OGI({depth}), offset {offset}" for depth in "1∞" for offset in (0, 50)]
    assert labels(experiment(policies=policies)) == [*built_in, "Mine, offset 1", "Mine, offset 2"]


def test_set(read):
    one = read(
        BASE, "prior.sd=2", "policies.ogi.offset=[1, 2]", "means=[1, 2, 3]", "means.0=-4"
    ).experiments[0]
    assert (one.setting.prior, one.setting.means) == ([NormalDistribution(sd=2)], [-4, 2, 3])
    assert labels(one) == ["OGI(1), offset 1", "OGI(1), offset 2"]
    with pytest.raises(OgiError, match="--set horizn=5: unknown key 'horizn'"):
        read(BASE, "horizn=5")
    with pytest.raises(OgiError, match="did you mean 'ogi'"):
        read(BASE, "policies.ogy.offset=5")


def test_sweeps(read):
    text = BASE + "sweep: {prior.sd: [0.5, 2], policies.ogi.offset: [0, 1e2]}"
    points = read(text).experiments
    assert [one.name for one in points[:2]] == [
        f"prior.sd=0.5,policies.ogi.offset={offset}" for offset in (0, 100.0)
    ]
    assert [(one.setting.prior[0].sd, one.series[0].policy.offset) for one in points] == [
        (0.5, 0),
        (0.5, 100),
        (2, 0),
        (2, 100),
    ]
    assert {labels(one)[0] for one in points} == {"OGI(1)"}
    assert len(read(text, "prior.sd=3").experiments) == 2


def test_a_prior_from_a_file_of_arms(read, tmp_path):
    (tmp_path / "counts.csv").write_text("variant,clicks,seen\nA,2,10\nB,0,5\n")
    text = (
        "family: bernoulli\nhorizon: 5\npolicies: ogi\nprior: "
        "{file: counts.csv, beta: 10, columns: {trials: seen}}"
    )
    assert read(text).experiments[0].setting.prior == [
        BetaDistribution(alpha=3, beta=18),
        BetaDistribution(alpha=1, beta=15),
    ]


WORDS = [
    *spec(),
    "prior",
    "means",
    "truth",
    "sweep",
    "checkpoints",
    "plot",
    "label",
    "alpha",
    "file",
    "lookahead",
    "ogi",
]
scalars = st.sampled_from([*WORDS, None, "", "inf", "1e3", "x.py:f", 0, 1, 2, -1, 0.5]) | st.text(
    max_size=4
)
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=3)
    ),
    max_leaves=6,
)


@pytest.mark.slow
@given(
    st.dictionaries(st.sampled_from(WORDS[:12]), values, max_size=2),
    st.text(":-[]{}&*!,#'\n a1", max_size=8),
)
def test_any_spec_is_read_or_refused_with_its_file(tmp_path_factory, changes, tail):
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    path.write_bytes((yaml.safe_dump(spec() | changes) + tail).encode())
    try:
        outcome = read_study(path).experiments
    except OgiError as error:
        outcome = str(error).startswith(str(path))
    assert outcome


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"truth": {"mean": 0.5}}, "the means of Bernoulli arms lie from 0 to 1"),
        ({"truth": {"low": 0.5, "high": 2}}, "lie from 0 to 1"),
        ({"truth": {"low": 0.5, "high": 0.2}}, "is above high"),
        ({"prior": {"low": 0.1}}, "prior is a Uniform distribution"),
        ({"plays": 4}, "plays must be at most 3"),
        ({"metrics": ["best"]}, "did you mean 'best_arm'"),
        ({"name": "nul.txt"}, "a device on Windows"),
        ({"name": "CON"}, "a device on Windows"),
        ({"policies": [{"name": "ogi", "forgetting": 2}]}, "forgetting must be at most 1"),
        (
            {"policies": [{"name": "ogi", "prior": [{}, {}]}]},
            "has 2 distributions, but there are 3 arms",
        ),
        (
            {"policies": [{"name": "ogi", "min_share": 0.1}]},
            "a batch of at least the number of arms",
        ),
        (
            {"policies": [{"name": "ogi", "min_share": 0.4}], "batch": 10},
            "more than the whole batch",
        ),
    ],
    ids=str,
)
def test_refusals_of_environments_and_options(changes, cause):
    with pytest.raises(OgiError, match=cause):
        experiment(**changes)


def test_options_show_in_labels(read):
    policies = (
        "[{name: whittle, prior: [fitted, {sd: 2}]}, "
        "{name: ucb1, counts_pending: no, label: U, forgetting: [0, .1]}]"
    )
    assert labels(read(BASE, f"policies={policies}").experiments[0]) == [
        "Finite horizon, prior fitted",
        "Finite horizon, prior N(0, sd 2)",
        "U, forgetting 0",
        "U, forgetting 0.1",
    ]


def test_the_faults_of_one_policy_come_at_once(read):
    entry = "{name: ogi, offset: -1, ofset: 1, forgetting: 2, refit: 0, colour: x, prior: {sd: 0}}"
    with pytest.raises(OgiError) as refusal:
        read(BASE, f"policies={entry}")
    assert len(str(refusal.value).splitlines()) == 6
