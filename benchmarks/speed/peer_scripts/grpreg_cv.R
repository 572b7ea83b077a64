# Logistic group lasso CV in grpreg. With no lambdas given, it chooses its own.
script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(gsub("~+~", " ", script, fixed = TRUE)), "exchange.R"))
library(grpreg)

y <- read_array("y")
X <- read_array("X")
dim(X) <- c(length(y), length(X) / length(y))
size <- read_array("size")
lambdas <- read_array("lambdas")
fold <- read_array("fold") + 1

# max.iter counts over the whole path; it is raised so that it cannot end the path early.
fit_cv <- function(...) cv.grpreg(X, y, rep(seq_along(size), size), family = "binomial", fold = fold, max.iter = 1e6, ...)
timing <- system.time(fit <- if (length(lambdas)) fit_cv(lambda = lambdas) else fit_cv())
write_result("grpreg", timing, fit$fit$beta, fit$cve)
