site_name: planted
theme: readthedocs
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            heading_level: 3
            docstring_options:
              warnings: false
nav:
  - index.md
  - communities.md
  - parities.md
  - cliques.md
  - clustering.md
  - completion.md
  - signals.md
  - tensors.md
  - moments.md
  - input.md
  - laboratory.md
  - gallery.md
  - benchmarks.md
  - reference.md
  - architecture.md
