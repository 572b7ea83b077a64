# Latent group lasso CV in grpreg. Copying the columns is not charged to its time.
script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(gsub("~+~", " ", script, fixed = TRUE)), "exchange.R"))
library(grpreg)

y <- read_array("y")
X <- matrix(read_array("X"), length(y))[, read_array("column") + 1]
size <- read_array("size")
lambdas <- read_array("lambdas")
fold <- read_array("fold") + 1

# max.iter counts over the whole path; it is raised so that it cannot end the path early.
timing <- system.time(
  fit <- cv.grpreg(X, y, rep(seq_along(size), size), family = "binomial", lambda = lambdas, fold = fold, max.iter = 1e6)
)
write_result("grpreg", timing, fit$fit$beta, fit$cve)
