# WGCNA's modules in one block. Its reassignment of genes, which mends the seams between blocks, is off.
script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(gsub("~+~", " ", script, fixed = TRUE)), "exchange.R"))
suppressMessages(library(WGCNA))

X <- matrix(read_array("X"), length(read_array("y")))
timing <- system.time({
  capture.output(power <- pickSoftThreshold(X, powerVector = c(1:10, seq(12, 20, 2)))$powerEstimate)
  fit <- blockwiseModules(X, power = power, TOMType = "unsigned", reassignThreshold = 0, numericLabels = TRUE, nThreads = 1)
})
result <- list(
  name = paste("WGCNA", packageVersion("WGCNA")),
  seconds = timing[["user.self"]] + timing[["sys.self"]],
  power = power,
  labels = unname(fit$colors)
)
jsonlite::write_json(result, file.path(folder, "result.json"), auto_unbox = TRUE, digits = NA)
