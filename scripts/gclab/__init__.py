"""Statistics, tables and figures for the results folders that the gclab command writes."""

from gclab.folders import ResultsError, load

__all__ = ["ResultsError", "load"]
