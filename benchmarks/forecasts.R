# R's forecast package on the series that forecasts.py hands over: Rscript forecasts.R IN OUT
suppressMessages(library(forecast))
files <- commandArgs(trailingOnly = TRUE)
rows <- list()
for (line in readLines(files[1])) {
  cells <- strsplit(line, ",")[[1]]
  horizon <- as.integer(cells[3])
  series <- ts(as.numeric(cells[-(1:3)]), frequency = as.integer(cells[2]))
  methods <- list(
    ets = function() forecast(ets(series), h = horizon, level = 90),
    auto.arima = function() forecast(auto.arima(series), h = horizon, level = 90),
    thetaf = function() thetaf(series, h = horizon, level = 90)
  )
  for (method in names(methods)) {
    timed <- system.time(made <- methods[[method]](), gcFirst = FALSE)
    seconds <- timed[["user.self"]] + timed[["sys.self"]]
    rows[[length(rows) + 1]] <- data.frame(
      series = cells[1], method = method, seconds = seconds, forecast = as.numeric(made$mean),
      lower = as.numeric(made$lower), upper = as.numeric(made$upper)
    )
  }
}
write.csv(do.call(rbind, rows), files[2], row.names = FALSE)
