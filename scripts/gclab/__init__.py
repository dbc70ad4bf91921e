"""Statistics, tables and charts for the results folders that the gclab command writes."""
