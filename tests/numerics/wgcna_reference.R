# Writes wgcna_reference.json from the bundled cohort. Run from the repository's root.
suppressMessages(library(WGCNA))

expression <- t(read.delim("src/pathsieve/data/leukaemia_expression.tsv.gz", row.names = 1))
cases <- lapply(list(c(128, 2000), c(25, 700), c(8, 500)), function(shape) {
  X <- expression[seq_len(shape[1]), seq_len(shape[2])]
  capture.output(power <- pickSoftThreshold(X, powerVector = c(1:10, seq(12, 20, 2)))$powerEstimate)
  power <- if (is.na(power)) 6 else power
  fit <- blockwiseModules(X, power = power, TOMType = "unsigned", reassignThreshold = 0, numericLabels = TRUE)
  list(samples = shape[1], genes = shape[2], power = power, labels = unname(fit$colors))
})
versions <- lapply(c(WGCNA = "WGCNA", dynamicTreeCut = "dynamicTreeCut"), function(name) format(packageVersion(name)))
jsonlite::write_json(list(versions = versions, cases = cases), "tests/numerics/wgcna_reference.json", auto_unbox = TRUE)
