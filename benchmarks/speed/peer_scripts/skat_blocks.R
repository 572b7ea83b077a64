# One pass of R's SKAT over some blocks of gene products. Each block's time counts `multiple` times.
script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(gsub("~+~", " ", script, fixed = TRUE)), "exchange.R"))
suppressMessages(library(SKAT))

y <- read_array("y")
X <- matrix(read_array("X"), length(y))
pairs <- matrix(read_array("pairs") + 1, ncol = 2)
blocks <- split(seq_len(nrow(pairs)), read_array("block"))
null <- SKAT_Null_Model(y ~ 1, out_type = "D", Adjustment = FALSE)

test <- function(rows) {
  products <- X[, pairs[rows, 1], drop = FALSE] * X[, pairs[rows, 2], drop = FALSE]
  variance <- colMeans(products^2) - colMeans(products)^2
  weights <- if (length(rows) > 1) dbeta(variance / sum(variance), 1, 25) else 1
  SKAT(products, null, weights = weights / max(weights), is_check_genotype = FALSE)$p.value
}
invisible(test(blocks[[1]]))
seconds <- sapply(blocks, function(rows) sum(system.time(test(rows), gcFirst = FALSE)[c("user.self", "sys.self")]))
result <- list(name = paste("SKAT", packageVersion("SKAT")), seconds = sum(seconds * read_array("multiple")))
jsonlite::write_json(result, file.path(folder, "result.json"), auto_unbox = TRUE, digits = NA)
