site_name: pathsieve
site_description: Small, interpretable gene signatures from expression, outcomes and pathways
theme:
  name: readthedocs
  highlightjs: false
validation:
  omitted_files: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options:
              warnings: false  # Parameters are described together, and on the class that introduces them.
            filters: ["!^_"]
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
nav:
  - index.md
  - tutorial.md
  - Using it:
      - inputs.md
      - fetch.md
      - preprocessing.md
      - evaluation.md
      - metrics.md
      - enrichment.md
      - report.md
      - model-file.md
      - clusters.md
  - Methods:
      - methods/index.md
      - methods/sieve.md
      - methods/ogs.md
      - methods/ogs-survival.md
      - methods/ramrsgl.md
      - methods/network-logistic.md
      - methods/samgsr.md
      - methods/cox-filter.md
      - methods/penalized.md
      - methods/comparators.md
      - methods/baselines.md
  - Benchmarks:
      - speed.md
      - reproduction.md
  - Reference:
      - api.md
      - solver.md
      - architecture.md
