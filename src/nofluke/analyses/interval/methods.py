"""The names of the methods of `interval`, and the works to cite for them."""

METHOD_NAMES = {
    "wilson": "Wilson",
    "clopper_pearson": "Clopper-Pearson",
    "jeffreys": "Jeffreys",
    "agresti_coull": "Agresti-Coull",
    "normal": "normal",
    "miettinen_nurminen": "Miettinen-Nurminen",
    "t": "Student's t",
    "series_t": "series t",
    "bca": "BCa bootstrap",
    "percentile": "percentile bootstrap",
    "studentized": "studentized bootstrap",
    "degenerate": "bootstrap",
    "prediction_powered": "prediction-powered",
    "central": "central",
    "fixed_length": "fixed-length",
}
METHOD_SOURCES = {
    "wilson": "wilson1927",
    "clopper_pearson": "clopper1934",
    "jeffreys": "brown2001",
    "agresti_coull": "agresti1998",
    "miettinen_nurminen": "miettinen1985",
    "bca": "efron1987",
    "series_t": "lazarus2018",
    "prediction_powered": "angelopoulos2023",
}
