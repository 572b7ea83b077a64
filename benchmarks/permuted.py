"""Every method on TCGA-LUAD with permuted outcomes. Anything but chance would be a leak."""

import warnings

import numpy as np

import pathsieve as ps
from benchmarks.cohorts import parser_with_data, read_cohort
from benchmarks.tables import markdown, measured
from pathsieve.cli.methods import METHODS, make_estimators
from pathsieve.cli.options import ModelOptions
from pathsieve.cli.study_options import OutcomeOptions


def main() -> None:
    arguments = parser_with_data(__doc__).parse_args()
    warnings.simplefilter("ignore", ps.PathsieveWarning)
    X, samples = read_cohort(arguments.data, "tcga_luad")
    samples = samples.dropna(subset=["outcome", "os_days"])
    X, network = X.loc[samples.index], str(arguments.data / "networks" / "string.tsv.gz")
    times = ps.survival(samples["os_days"], samples["os_event"])
    for metric, y, target, subtype in [
        ("auc", samples["outcome"].to_numpy(), OutcomeOptions(outcome="outcome"), None),
        ("c_index", times, OutcomeOptions(time="os_days", event="os_event"), "sex"),
    ]:
        names = [name for name, method in METHODS.items() if method.estimator_name(metric == "c_index")]
        options = ModelOptions(gene_sets="go-cc", network=network, subtype=subtype, top_genes=1000, jobs=1)
        table = X.assign(sex=samples["sex"]) if subtype else X
        shuffled = np.random.default_rng(0).permutation(y)
        comparison = ps.compare(make_estimators(names, options, target), table, shuffled, n_jobs=arguments.jobs)
        print(comparison.verdict, markdown(measured(comparison, [metric])), sep="\n\n", end="\n\n", flush=True)


if __name__ == "__main__":
    main()
