# Writes reference.json: Rscript reference.R
library(survival)
library(limma)
set.seed(1)

n <- 60
genes <- matrix(round(rnorm(n * 5), 2), n)
subtype <- rep(0:2, each = 20)
age <- round(rnorm(n, 60, 10))
site <- rep(0:1, n / 2)
time <- ceiling(6 * rexp(n, exp(1.5 * genes[, 1] * (subtype == 0) + 0.03 * (age - 60))))
event <- rbinom(n, 1, 0.75)

each_gene <- function(formula) {
  fits <- lapply(1:5, function(j) {
    x <- genes[, j]
    slopes <- x * outer(subtype, 0:2, "==")
    environment(formula) <- environment()
    fit <- coxph(formula, control = coxph.control(eps = 1e-11))
    at <- grep("^slopes", names(coef(fit)))
    list(slopes = unname(coef(fit)[at]), covariance = unname(vcov(fit)[at, at]))
  })
  list(slopes = lapply(fits, `[[`, "slopes"), covariance = lapply(fits, `[[`, "covariance"))
}
null <- coxph(Surv(time, event) ~ age + strata(site))

moderated <- function(spread) {
  values <- round(matrix(rnorm(40 * 9), 40) * spread, 2)
  fit <- eBayes(lmFit(values, cbind(1, rep(0:1, c(5, 4)))))
  list(values = values, t = fit$t[, 2], p = fit$p.value[, 2], prior_is_finite = is.finite(fit$df.prior))
}
unequal <- moderated(exp(rnorm(40)))
repeat {
  equal <- moderated(1)
  if (!equal$prior_is_finite) break
}

result <- list(
  versions = paste("survival", packageVersion("survival"), "limma", packageVersion("limma")),
  genes = genes, subtype = subtype, age = age, site = site, time = time, event = event,
  shared = each_gene(Surv(time, event) ~ factor(subtype) + slopes),
  adjusted = each_gene(Surv(time, event) ~ age + factor(subtype) + slopes + strata(site)),
  stratified = each_gene(Surv(time, event) ~ slopes + strata(subtype)),
  null = list(coefficient = unname(coef(null)), residual = unname(residuals(null))),
  moderated = list(unequal = unequal, equal = equal)
)
jsonlite::write_json(result, "reference.json", auto_unbox = TRUE, digits = NA)
