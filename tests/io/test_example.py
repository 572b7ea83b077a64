from pathsieve.io.example import example_paths
from pathsieve.io.expression import read_expression
from pathsieve.io.samples import read_samples


def test_the_cohort_matches_its_notice_and_known_biology():
    expression_path, samples_path = example_paths()
    X, samples = read_expression(expression_path), read_samples(samples_path)
    assert X.shape == (128, 8466)
    assert list(X.index) == list(samples.index)
    assert X.index[0] == "01005"
    assert list(samples) == ["fusion", "lineage", "age", "sex", "relapse"]
    assert samples["lineage"].value_counts().to_dict() == {"B": 95, "T": 33}
    assert X["CD3D"].groupby(samples["lineage"]).mean().idxmax() == "T"
    assert X["ABL1"].groupby(samples["fusion"]).mean().idxmax() == "BCR/ABL"
    assert X["RPS4Y1"].groupby(samples["sex"]).mean().idxmax() == "male"
