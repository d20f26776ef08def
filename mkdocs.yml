site_name: nofluke
theme:
  name: readthedocs
  highlightjs: false # it would be fetched from elsewhere
extra_css: [site.css]
validation:
  omitted_files: warn
  anchors: warn
markdown_extensions:
  - toc:
      permalink: true
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options: {warnings: false}
            force_inspection: true # the commands' options join their docstrings on import
            show_root_heading: true
            show_source: false
            heading_level: 2
nav:
  - Start here:
      - index.md
      - designs.md
      - verdicts.md
  - Bring your results:
      - inputs.md
      - columns.md
      - logs.md
  - Write a paper:
      - paper.md
      - benchmarks.md
      - slices.md
      - reports.md
  - Choose and ship a model:
      - cross-validation.md
      - store.md
      - tuning.md
      - gate.md
      - planning.md
  - Evaluate language models:
      - items.md
      - outputs.md
      - judges.md
      - battles.md
  - Evaluate agents and forecasts:
      - suite.md
      - time.md
  - Methods:
      - course.md
      - methods.md
      - tests.md
      - anova.md
      - intervals.md
      - resampling.md
      - effect-sizes.md
      - power.md
      - bayes.md
      - mixtures.md
  - Reference:
      - commands.md
      - api.md
      - functions.md
      - json.md
      - caveats.md
  - The project:
      - measurements.md
      - limits.md
      - architecture.md
