# Writes r_reference.json: Rscript r_reference.R, in this folder.
suppressMessages({library(glmnet); library(survival); library(SKAT); library(CompQuadForm)})
set.seed(1)
n <- 60
X <- round(matrix(rnorm(n * 8), n) + 0.6 * rnorm(n), 2)
data <- list(
  X = X,
  binomial = rbinom(n, 1, plogis(X[, 1] - X[, 2] + 1.5 * X[, 3] * X[, 4] - 0.5)),
  multinomial = max.col(X[, 1:3] - log(-log(matrix(runif(n * 3), n)))) - 1,
  time = ceiling(6 * rexp(n, exp((X[, 1] - X[, 2]) / 2))),
  cox = rbinom(n, 1, 0.7),
  strata = rep(0:1, n / 2),
  weights = round(runif(n, 0.5, 2), 2),
  fold = rep(0:4, each = n / 5)
)
data$untied_time <- rank(data$time, ties.method = "first")
lambdas <- c(0.1, 0.06, 0.03, 0.015)
response <- list(binomial = data$binomial, multinomial = data$multinomial, cox = Surv(data$time, data$cox))
glmnet.control(thresh = 1e-14)

paths <- list()
for (family in names(response)) for (alpha in c(1, 0.5, 0)) {
  run <- function(y) cv.glmnet(X, y, family = family, alpha = alpha, lambda = lambdas, weights = data$weights,
                               foldid = data$fold + 1, cox.ties = "efron")
  fit <- run(response[[family]])
  # cv.glmnet scores folds with Breslow's ties whatever it fits with, so that curve is taken without ties.
  cv <- if (family == "cox") run(Surv(data$untied_time, data$cox)) else fit
  slopes <- if (family == "multinomial") fit$glmnet.fit$beta else list(fit$glmnet.fit$beta)
  paths[[length(paths) + 1]] <- list(
    family = family, alpha = alpha, slopes = unname(lapply(slopes, as.matrix)), deviance = unname(cv$cvm)
  )
}

cox <- with(data, coxph(Surv(time, cox) ~ X + strata(strata), weights = weights, ties = "efron"))

skat <- list()
for (genes in list(1:3, 3:4, 1:8)) for (covariates in list(integer(0), 1:2)) {
  pairs <- t(combn(genes, 2))
  products <- X[, pairs[, 1], drop = FALSE] * X[, pairs[, 2], drop = FALSE]
  variance <- apply(products, 2, var)
  weights <- if (nrow(pairs) > 1) dbeta(variance / sum(variance), 1, 25) else 1
  y <- data$binomial
  null <- SKAT_Null_Model(if (length(covariates)) y ~ X[, covariates] else y ~ 1, out_type = "D", Adjustment = FALSE)
  # SKAT's tolerances are absolute, and the scale of the weights does not change the test.
  test <- SKAT(products, null, weights = weights / max(weights), is_check_genotype = FALSE)
  skat[[length(skat) + 1]] <- list(genes = I(genes - 1), covariates = I(covariates - 1), p = test$p.value)
}

tails <- list()
for (eigenvalues in list(c(3, 1), 0.7^(0:11), c(6, rep(1, 30)))) for (multiple in c(0.3, 1, 2, 3.5, 6)) {
  q <- multiple * sum(eigenvalues)
  p <- farebrother(q, eigenvalues, eps = 1e-15)$Qq
  tails[[length(tails) + 1]] <- list(eigenvalues = eigenvalues, statistic = q, p = p)
}

packages <- c("base", "glmnet", "survival", "SKAT", "CompQuadForm")
jsonlite::write_json(list(
  versions = as.list(sapply(packages, function(name) as.character(packageVersion(name)))),
  data = data, lambdas = lambdas, glmnet = paths, skat = skat, tails = tails,
  coxph = list(slopes = unname(coef(cox)), gain = diff(cox$loglik))
), "r_reference.json", auto_unbox = TRUE, digits = I(10))
