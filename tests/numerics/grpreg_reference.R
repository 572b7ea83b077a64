# Writes grpreg_reference.json from the data of r_reference.json: Rscript grpreg_reference.R, in this folder.
library(grpreg)
data <- jsonlite::fromJSON("r_reference.json")$data
sets <- list(1:3, 3:5, c(2, 6), 6:8)
copies <- data$X[, unlist(sets)]
group <- rep(seq_along(sets), lengths(sets))

fit <- grpreg(copies, data$binomial, group, family = "binomial", nlambda = 6, lambda.min = 0.05, eps = 1e-10, max.iter = 1e6)
cv <- cv.grpreg(copies, data$binomial, group, family = "binomial", lambda = fit$lambda, fold = data$fold + 1,
                eps = 1e-10, max.iter = 1e6)
jsonlite::write_json(list(
  versions = list(base = as.character(getRversion()), grpreg = as.character(packageVersion("grpreg"))),
  sets = lapply(sets, function(members) members - 1),
  lambdas = fit$lambda,
  intercepts = unname(fit$beta[1, ]),
  slopes = unname(rowsum(fit$beta[-1, ], unlist(sets))),
  deviance = unname(cv$cve)
), "grpreg_reference.json", auto_unbox = TRUE, digits = I(10))
