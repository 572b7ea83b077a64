# One Cox model for each gene, through the fitter beneath coxph.
script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(gsub("~+~", " ", script, fixed = TRUE)), "exchange.R"))
library(survival)

y <- Surv(read_array("time"), read_array("event"))
X <- matrix(read_array("X"), nrow(y))
z <- read_array("subtype")
control <- coxph.control()

fit_gene <- function(j) {
  design <- cbind(z, X[, j] * (1 - z), X[, j] * z)
  fit <- coxph.fit(design, y, NULL, NULL, NULL, control, NULL, "efron", NULL, resid = FALSE)
  c(fit$coefficients[2:3], sqrt(diag(fit$var))[2:3])
}
timing <- system.time(results <- vapply(seq_len(ncol(X)), fit_gene, numeric(4)))
write_result("survival", timing, matrix(results), NULL)
