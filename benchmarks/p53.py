"""SAM-GS and SAMGSR on the p53 cell lines (Dinu et al. 2007, 2009)."""

import pandas as pd

import pathsieve as ps
from benchmarks.cohorts import parser_with_data, read_cohort
from benchmarks.tables import markdown, measured


def main() -> None:
    arguments = parser_with_data(__doc__).parse_args()
    X, samples = read_cohort(arguments.data, "p53_cell_lines")
    sets, y = ps.read_gene_sets(arguments.data / "p53_cell_lines" / "pathways.gmt"), samples["p53"]

    model = ps.SAMGSRClassifier(gene_sets=sets, alpha=0.001, core_cutoff=0.1, n_permutations=10_000, normalize="none")
    rows = []
    for scale, values in {"log2": X, "unlogged": 2**X}.items():
        pathways, genes = model.fit(values, y).pathways_, model.tables_["gene_statistics"][:3]
        rows.append(
            {
                "scale": scale,
                "s0": f"{genes['s0'][0]:.5f}",
                "largest absolute d": ", ".join(f"{gene} {abs(d):.3f}" for gene, d in genes[["gene", "d"]].to_numpy()),
                "sets at p 0.001 / 0.01 / 0.05": " / ".join(str(sum(pathways["p"] <= p)) for p in (0.001, 0.01, 0.05)),
                "at q 0.01": sum(pathways["q"] <= 0.01),
                "published": "31 more than GSEA",
                "first sets": ", ".join(pathways["pathway"][:4]),
                "core genes": len(model.core_genes_),
            }
        )
    print(markdown(pd.DataFrame(rows)), end="\n\n")

    network = ps.read_network(arguments.data / "networks" / "string.tsv.gz")
    methods = {
        "samgsr": ps.SAMGSRClassifier(gene_sets=sets),
        "weighted-samgsr": ps.SAMGSRClassifier(gene_sets=sets, network=network),
        "sieve": ps.SieveClassifier(gene_sets=sets),
    }
    comparison = ps.compare(methods, X, y, repeats=3, n_jobs=arguments.jobs)
    print(markdown(measured(comparison, ["accuracy", "auc", "brier"])))


if __name__ == "__main__":
    main()
