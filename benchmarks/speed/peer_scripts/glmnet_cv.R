# Logistic lasso CV in glmnet.
script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(gsub("~+~", " ", script, fixed = TRUE)), "exchange.R"))
suppressMessages(library(glmnet))

y <- read_array("y")
X <- matrix(read_array("X"), length(y))
lambdas <- read_array("lambdas")
fold <- read_array("fold") + 1

timing <- system.time(fit <- cv.glmnet(X, y, family = "binomial", lambda = lambdas, foldid = fold))
write_result("glmnet", timing, as.matrix(coef(fit$glmnet.fit)), fit$cvm)
