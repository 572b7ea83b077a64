# Read the benchmark's arrays, and write a result for it.
folder <- commandArgs(trailingOnly = TRUE)[1]

read_array <- function(name) {
  file <- file.path(folder, name)
  readBin(file, "double", file.size(file) / 8)
}

# `coefficients` has one column for each lambda.
write_result <- function(package, timing, coefficients, deviance) {
  file <- file(file.path(folder, "coefficients.out"), "wb")
  for (step in seq_len(ncol(coefficients))) writeBin(as.numeric(coefficients[, step]), file)
  close(file)
  result <- list(
    name = paste(package, packageVersion(package)),
    seconds = timing[["user.self"]] + timing[["sys.self"]],
    deviance = I(as.numeric(deviance))
  )
  jsonlite::write_json(result, file.path(folder, "result.json"), auto_unbox = TRUE, digits = NA)
}
