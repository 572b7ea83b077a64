"""Regenerate every table of a published figure beside ours, as Markdown on standard output."""

import subprocess
import sys

from benchmarks.cohorts import parser_with_data

PAPERS = {
    "OGS, simulations": ["simulations", "--tables", "published"],
    "OGS, TCGA": ["real_cohorts", "--tables", "ogs-paper"],
    "RAMRSGL, leukaemia": ["leukaemia"],
    "HomoNet and HeteNet, 14 cancers": ["cancers14"],
    "SAM-GS, p53": ["p53"],
    "SAMGSR and the weighted methods, lung stages": ["lung_stages"],
    "Cox-filter, lung subtypes": ["subtype_prognosis"],
}


def main() -> None:
    arguments = parser_with_data(__doc__).parse_args()
    for title, (module, *options) in PAPERS.items():
        print(f"# {title}\n", flush=True)
        options += ["--jobs", str(arguments.jobs), *(["--data", arguments.data] if module != "simulations" else [])]
        subprocess.run([sys.executable, "-m", f"benchmarks.{module}", *options], check=True)
        print(flush=True)


if __name__ == "__main__":
    main()
