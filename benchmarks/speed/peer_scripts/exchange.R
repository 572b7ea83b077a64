# Read the benchmark's arrays, and write a result for it.
folder <- commandArgs(trailingOnly = TRUE)[1]

read_array <- function(name) {
  file <- file.path(folder, name)
  readBin(file, "double", file.size(file) / 8)
}

write_result <- function(package, timing, coefficients, deviance) {
  at <- which(coefficients != 0, arr.ind = TRUE)
  result <- list(
    name = paste(package, packageVersion(package)),
    seconds = timing[["user.self"]] + timing[["sys.self"]],
    deviance = unname(deviance),
    step = unname(at[, 2]) - 1,
    position = unname(at[, 1]) - 1,
    value = coefficients[at]
  )
  jsonlite::write_json(result, file.path(folder, "result.json"), auto_unbox = TRUE, digits = NA)
}
