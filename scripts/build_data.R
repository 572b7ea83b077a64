# Rebuild the example cohort and the gene-set collections in src/pathsieve/data.
#
#     Rscript scripts/build_data.R OUTPUT_FOLDER [R_LIBRARY]...
#
# msigdbr 7.5.1 and RSQLite must be installed. ALL, annotate and org.Hs.eg.db are read as plain
# files, so they need only be unpacked in one of the libraries. NOTICE.md gives their versions.

arguments <- commandArgs(trailingOnly = TRUE)
if (length(arguments) == 0) stop("Usage: build_data.R OUTPUT_FOLDER [R_LIBRARY]...")
output <- arguments[1]
libraries <- c(arguments[-1], .libPaths())

# Sorting must not depend on the locale.
invisible(Sys.setlocale("LC_COLLATE", "C"))

package_file <- function(package, ...) {
  system.file(..., package = package, lib.loc = libraries, mustWork = TRUE)
}

load_object <- function(package, name) {
  objects <- new.env()
  suppressWarnings(load(package_file(package, "data", paste0(name, ".rda")), objects))
  objects[[name]]
}

write_lines <- function(lines, name) {
  path <- file.path(output, name)
  connection <- if (endsWith(name, ".gz")) gzfile(path, "wb", compression = 9) else file(path, "wb")
  on.exit(close(connection))
  writeLines(lines, connection)
}

write_table <- function(table, name) {
  cells <- lapply(table, function(column) ifelse(is.na(column), "", as.character(column)))
  rows <- do.call(paste, c(cells, sep = "\t"))
  write_lines(c(paste(names(table), collapse = "\t"), rows), name)
}

probe_symbols <- function(probes) {
  entrez <- unlist(as.list(load_object("annotate", "hgu95All")))[probes]
  database <- DBI::dbConnect(
    RSQLite::SQLite(), package_file("org.Hs.eg.db", "extdata", "org.Hs.eg.sqlite"),
    flags = RSQLite::SQLITE_RO
  )
  on.exit(DBI::dbDisconnect(database))
  genes <- DBI::dbGetQuery(database, "SELECT gene_id, symbol FROM genes JOIN gene_info USING (_id)")
  genes$symbol[match(entrez, genes$gene_id)]
}

expression_table <- function(values) {
  symbols <- probe_symbols(rownames(values))
  highest_mean_first <- order(symbols, -rowMeans(values), na.last = NA)
  kept <- highest_mean_first[!duplicated(symbols[highest_mean_first])]
  message(length(highest_mean_first), " of ", nrow(values), " probes give ", length(kept), " symbols")
  data.frame(gene = symbols[kept], round(values[kept, ], 2), check.names = FALSE)
}

sample_table <- function(patients) {
  data.frame(
    sample = rownames(patients),
    fusion = sub("^NEG$", "negative", patients$mol.biol),
    lineage = substr(patients$BT, 1, 1),
    age = patients$age,
    sex = c(F = "female", M = "male")[as.character(patients$sex)],
    relapse = ifelse(patients$relapse, "yes", "no")
  )
}

gmt_lines <- function(category, subcategory = NULL) {
  rows <- msigdbr::msigdbr("Homo sapiens", category, subcategory)
  members <- tapply(rows$gene_symbol, rows$gs_name, function(genes) {
    paste(sort(unique(genes)), collapse = "\t")
  })
  paste(names(members), rows$gs_id[match(names(members), rows$gs_name)], members, sep = "\t")
}

stopifnot(packageVersion("msigdbr") == "7.5.1")
write_lines(gmt_lines("H"), "hallmark.gmt.gz")
write_lines(gmt_lines("C2", "CP:REACTOME"), "reactome.gmt.gz")
write_lines(gmt_lines("C5", "GO:CC"), "go-cc.gmt.gz")
write_lines(gmt_lines("C5", "GO:BP"), "go-bp.gmt.gz")

# attr() reaches the slots of the ExpressionSet without Biobase.
cohort <- load_object("ALL", "ALL")
write_table(expression_table(attr(cohort, "assayData")$exprs), "leukaemia_expression.tsv.gz")
write_table(sample_table(attr(attr(cohort, "phenoData"), "data")), "leukaemia_samples.tsv")
