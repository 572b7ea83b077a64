# Writes the expected values of test_survival_metrics.py. From this directory: Rscript survival_reference.R
library(survival)

set.seed(1)
n <- 60
group <- sample(c("a", "b", "c"), n, replace = TRUE)
risk <- round(rnorm(n) + (group == "c"), 1)
death <- ceiling(rexp(n, exp(risk) / 12))
dropout <- ceiling(runif(n, 0, 30))
cohort <- data.frame(time = pmin(death, dropout), event = as.integer(death <= dropout), risk, group)
# This group leaves before the first event, so it must cost no degree of freedom.
cohort <- rbind(cohort, data.frame(time = 0.5, event = 0L, risk = 0, group = "early"))

curve <- survfit(Surv(time, event) ~ 1, cohort, conf.type = "log-log")
test <- survdiff(Surv(time, event) ~ group, cohort)
within <- concordance(Surv(time, event) ~ risk + strata(group), cohort, reverse = TRUE)

jsonlite::write_json(
  list(
    versions = list(R = as.character(getRversion()), survival = as.character(packageVersion("survival"))),
    cohort = as.list(cohort),
    survfit = with(
      unclass(curve),
      list(time = time, survival = surv, low = lower, high = upper, at_risk = n.risk, events = n.event)
    ),
    survdiff = list(statistic = test$chisq, degrees_of_freedom = sum(test$exp > 0) - 1, p = test$pvalue),
    stratified_concordance = within$concordance
  ),
  "survival_reference.json",
  auto_unbox = TRUE, digits = NA, na = "null", pretty = TRUE
)
