# A path and its CV in glmnet. With no lambdas given, it chooses its own.
script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(gsub("~+~", " ", script, fixed = TRUE)), "exchange.R"))
suppressMessages(library(glmnet))

family <- commandArgs(trailingOnly = TRUE)[2]
alpha <- as.numeric(commandArgs(trailingOnly = TRUE)[3] != "ridge")
y <- read_array("y")
X <- read_array("X")
dim(X) <- c(length(y), length(X) / length(y))
if (family == "cox") y <- survival::Surv(read_array("time"), y)
lambdas <- read_array("lambdas")
if (length(lambdas) == 0) lambdas <- NULL
fold <- read_array("fold") + 1

cv <- NULL
timing <- system.time(
  if (length(fold)) {
    cv <- cv.glmnet(X, y, family = family, alpha = alpha, cox.ties = "efron", lambda = lambdas, foldid = fold)
    fit <- cv$glmnet.fit
  } else {
    fit <- glmnet(X, y, family = family, alpha = alpha, cox.ties = "efron", lambda = lambdas)
  }
)
coefficients <- switch(family, multinomial = do.call(rbind, coef(fit)), cox = rbind(0, coef(fit)), coef(fit))
write_result("glmnet", timing, coefficients, cv$cvm)
