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
      custom_templates: docs/templates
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
      - verdicts.md
  - Bring your results:
      - inputs.md
      - columns.md
      - logs.md
  - Compare models:
      - scores.md
      - cross-validation.md
      - items.md
      - judges.md
      - time.md
  - Plan, run, publish and ship:
      - planning.md
      - store.md
      - paper.md
      - gate.md
  - Other questions:
      - anova.md
      - intervals.md
      - mixtures.md
      - bayes.md
  - Methods:
      - course.md
      - methods.md
      - measurements.md
      - limits.md
  - Reference:
      - commands.md
      - api.md
      - functions.md
      - json.md
      - caveats.md
      - architecture.md
