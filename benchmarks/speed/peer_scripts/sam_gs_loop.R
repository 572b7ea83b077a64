# SAM-GS as its reference code runs it: every gene's statistic, then every set's sum, for each permutation.
script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(gsub("~+~", " ", script, fixed = TRUE)), "exchange.R"))

y <- read_array("y") > 0
X <- t(matrix(read_array("X"), length(y)))
size <- read_array("size")
sets <- split(as.integer(read_array("members") + 1), rep(seq_along(size), size))
orders <- matrix(read_array("orders") + 1, ncol = length(y))
s0 <- read_array("s0")

statistics <- function(y) {
  first <- X[, y]
  second <- X[, !y]
  first_mean <- rowMeans(first)
  second_mean <- rowMeans(second)
  within <- rowSums((first - first_mean)^2) + rowSums((second - second_mean)^2)
  d2 <- ((first_mean - second_mean) / (sqrt((1 / sum(y) + 1 / sum(!y)) * within / (length(y) - 2)) + s0))^2
  vapply(sets, function(members) sum(d2[members]), 0)
}
timing <- system.time({
  permuted <- apply(orders, 1, function(order) statistics(y[order]))
  p <- (1 + rowSums(permuted >= statistics(y))) / (1 + nrow(orders))
})
write_result("base", timing, matrix(p), NULL)
